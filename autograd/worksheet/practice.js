// The mode in which each answer is checked at once. Python has made a table of replies for each question.
/* global byId, scene, index, go, paint, limitTo, onFrame, sheet, numberBox, replyLine, readings, say, takeFocus, remember, recall */
const {questions} = sheet;
const ownLines = scene.frames.map((frame) => frame.lines);
const noProgress = () => questions.map(() => ({done: false, tries: 0, hints: 0, slips: []}));
let progress = noProgress();
let stored = null;  // the text of the progress, as this tab last read or wrote it
let isConfirming = false;  // whether Start again has asked its question
const solved = () => progress.filter(({done}) => done).length;
const isAsking = () => index === solved() + 1 && index <= questions.length;  // frame 0 is the task

byId('entry').insertAdjacentHTML('beforeend', `
  <button id="check">Check</button><button id="hint"></button><button id="begin" class="onward">Begin</button>
  <button id="again">Start again</button><button id="erase">Erase my progress</button><button id="cancel">Keep it</button>`);

// In the playground this page may store nothing, so the page around it keeps the progress too.
function keep() {
  remember(progress);
  stored = JSON.stringify(recall());
  parent.postMessage({chainrule: true, toKeep: {id: sheet.id, progress}}, '*');
}

function resume() {
  limitTo(solved() + 1);
  go(progress.some(({tries, hints}) => tries || hints) ? solved() + 1 : 0);
}

// Take over what another tab has stored, so that this one never writes older progress. Returns whether it has moved on.
function catchUp() {
  const latest = recall(), before = solved();
  if (JSON.stringify(latest) === stored || latest?.length !== questions.length) return false;
  stored = JSON.stringify(latest);
  progress = latest;
  resume();
  return solved() !== before;
}

function check() {
  if (!numberBox.value.trim() || catchUp()) return;  // a second Enter leaves the last reply as it is
  const numbers = readings(numberBox.value), {name, replies} = questions[index - 1], record = progress[index - 1];
  numberBox.select();
  if (!numbers.length) return say('Not a number.', sheet.unreadable);
  const fits = (x, [low, high, digits]) => low <= x && x <= high && (!digits || Number(x.toPrecision(digits)) === x);
  const [, , , slips = [], advice = sheet.noSlip] = replies.find((reply) => numbers.some((x) => fits(x, reply))) ?? [];
  record.tries += 1;
  record.done = slips === null;
  if (record.done) {
    keep();
    limitTo(solved() + 1);
    go(index + 1);
    if (isAsking()) say('Right.', `Next, find ${questions[index - 1].name}.`, true);
    return;
  }
  if (slips.length && !record.slips.includes(slips.join(' or '))) record.slips.push(slips.join(' or '));
  keep();
  numberBox.setAttribute('aria-invalid', true);
  return say(slips.length ? `Slip: ${slips.join(' or ')}.` : `${name} is not ${numberBox.value.trim().replace('-', '−')}.`, advice);
}

function hint() {
  if (catchUp()) return;
  progress[index - 1].hints += 1;
  keep();
  paint();
  numberBox.focus();
}

function summary() {
  const records = questions.map((question, k) => ({...question, ...progress[k]}));
  const isFirstTime = ({tries, hints}) => tries === 1 && !hints;
  const count = (some) => `${some.filter(isFirstTime).length} of ${some.length}`;
  const groups = sheet.skills.map((skill) => [skill, records.filter(({skills}) => skills.includes(skill))]);
  groups.push(['copying a number', records.filter(({skills}) => !skills.length)]);
  const list = document.createElement('ul');
  for (const [skill, own] of groups.filter(([, some]) => some.length)) {
    const others = own.filter((record) => !isFirstTime(record))
      .map(({name, slips, hints}) => `${name} (${slips.join(', ') || (hints ? 'a hint' : 'another try')})`);
    const textContent = `${skill}: ${count(own)}${others.length ? `. Look again at ${others.join(', ')}` : ''}`;
    list.append(Object.assign(document.createElement('li'), {textContent}));
  }
  say(`${count(records)} right first time.`, '', true);
  replyLine.append(list);
}

function confirmErasing(isAsked) {
  isConfirming = isAsked;
  paint();
  byId(isAsked ? 'cancel' : 'again').focus();
}

let shownFrame = null;
onFrame(() => {
  const record = progress[index - 1], hints = Math.min(2, record?.done ? 2 : record?.hints ?? 0);
  // A question has two hints in scene.details: its rule, and then the step worked out, which takes the rule's place.
  const hintLines = hints ? scene.details[2 * (index - 1) + hints - 1].lines : [];
  scene.frames[index].lines = record?.done ? hintLines : [...ownLines[index], ...hintLines];
  for (const id of ['asked', 'number', 'check']) byId(id).hidden = !isAsking();
  byId('hint').hidden = !isAsking() || hints === 2;
  byId('hint').textContent = hints ? 'Show the working' : 'Show the rule';
  if (index !== shownFrame) isConfirming = false;
  byId('begin').hidden = index > 0 || isConfirming;
  byId('again').hidden = isConfirming || (index <= questions.length && (index > 0 || !solved()));
  byId('erase').hidden = byId('cancel').hidden = !isConfirming;
  document.body.classList.toggle('at-end', index > questions.length);
  if (index === shownFrame) return;
  shownFrame = index;
  numberBox.value = '';
  numberBox.removeAttribute('aria-invalid');
  if (isAsking()) byId('asked').textContent = `${questions[index - 1].name} =`;
  if (index > questions.length) summary();
  else say('');
  takeFocus();
});

numberBox.addEventListener('keydown', (event) => {
  if (event.key === 'Enter') check();
});
byId('check').onclick = () => { numberBox.focus(); check(); };
byId('hint').onclick = hint;
byId('begin').onclick = () => go(solved() + 1);
byId('again').onclick = () => confirmErasing(true);
byId('cancel').onclick = () => confirmErasing(false);
byId('erase').onclick = () => {
  progress = noProgress();
  keep();
  limitTo(1);
  go(1);
};
addEventListener('storage', catchUp);
addEventListener('message', ({source, data}) => {
  if (source !== parent || data?.kept?.id !== sheet.id) return;
  ({progress} = data.kept);
  resume();
});
resume();
catchUp();
