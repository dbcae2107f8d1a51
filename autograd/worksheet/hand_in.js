// The mode for marked work. The page holds no answers: it keeps what is typed, and saves it as a CSV file.
/* global byId, scene, index, go, load, paint, onFrame, sheet, numberBox, replyLine, readings, say, takeFocus, remember, recall */
const scenes = [scene, ...sheet.otherScenes];
const typed = recall()?.length === sheet.rows.length ? recall() : sheet.rows.map(() => '');
let isStored = true;  // whether the browser has kept all that was typed
let part = 0;  // which of the student's sheets is shown
const questionsHere = () => sheet.questions[part];
const isAsking = () => index > 0 && index <= questionsHere().length;  // frame 0 is the task
const rowOf = (k) => sheet.questions.slice(0, part).flat().length + k;  // in `typed`, for question k of this sheet

byId('entry').insertAdjacentHTML('beforeend', `
  <button id="onward" class="onward"></button><button id="back">First sheet</button><button id="save" class="onward">Save my answers</button>`);

function showSheet(wanted, frame = 0) {
  part = wanted;
  load(scenes[part]);
  go(frame);
}

function onward() {
  const text = isAsking() ? typed[rowOf(index - 1)] : '';
  if (text.trim() && !readings(text).length) return say('Not a number.', sheet.unreadable);
  if (index > questionsHere().length) showSheet(part + 1);
  else go(index + 1);
}

// A spreadsheet would run some texts as formulas, and turn 3/2 into a date. An apostrophe in front prevents that.
const asText = (text) => (text === '' || /^-?[0-9]*\.?[0-9]+$/.test(text) ? text : `'${text}`);

// The same answers as one line of text, which no editor will change: Python reads it from a text entry.
function textToCopy() {
  const escaped = (c) => [...new TextEncoder().encode(c)].map((byte) => `%${byte.toString(16).padStart(2, 0)}`).join('');
  const plain = (text) => text.replace(/[^A-Za-z0-9.,+\-/()]/gu, escaped);
  const answers = sheet.rows.map(([number, name], k) => [number, name.replace(/^'/, ''), typed[k].trim()].map(plain).join('='));
  return `chainrule[${[plain(sheet.student), sheet.id, ...answers].join('|')}]`;
}

// A page cannot tell whether the browser saved the file or blocked it.
function save() {
  if (isStored) Object.assign(typed, recall());
  const student = /^\s*[=+\-@]/.test(sheet.student.normalize('NFKC')) ? `'${sheet.student}` : sheet.student;
  const rows = [sheet.header, ...sheet.rows.map((row, k) => [student, sheet.id, ...row, asText(typed[k].trim())])];
  const lines = rows.map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(','));
  const file = new Blob([`\ufeff${lines.join('\r\n')}\r\n`], {type: 'text/csv'});
  const download = `${sheet.student.replace(/[^\p{L}\p{M}\p{N} -]/gu, '_').slice(0, 50)}.csv`;
  Object.assign(document.createElement('a'), {href: URL.createObjectURL(file), download}).click();
  say(`Look for ${download} in your downloads, and hand it in.`, `If it is not there, copy the text below, and hand that in. ${leftToDo()}`, true);
  const text = Object.assign(document.createElement('textarea'), {id: 'to-copy', value: textToCopy(), readOnly: true, ariaLabel: 'Your answers, to copy'});
  text.onfocus = () => text.select();
  text.onkeydown = (event) => event.stopPropagation();
  replyLine.append(text);
}

function leftToDo() {
  const blank = typed.filter((text) => !text.trim()).length;
  const names = sheet.questions.flatMap((own, k) => own.map(({name}) => (scenes.length > 1 ? `${name} on sheet ${k + 1}` : name)));
  const unreadable = names.filter((_, k) => typed[k].trim() && !readings(typed[k]).length);
  const counts = `${typed.length - blank} of ${typed.length} questions are answered.`;
  return unreadable.length ? `${counts} Not a number: ${unreadable.join(', ')}.` : counts;
}

let shown = null;
onFrame(() => {
  const answered = questionsHere().map((question, k) => ({...question, text: typed[rowOf(k)].trim()})).filter(({text}) => text);
  scene.frames.forEach((frame, k) => {
    frame.texts = answered.filter(({firstFrame}) => firstFrame === k).map(({cell, prefix, text}) => [cell, prefix + text]);
  });
  const isAtEnd = index > questionsHere().length, isLastSheet = part === scenes.length - 1;
  document.body.classList.toggle('at-end', isAtEnd);
  for (const id of ['asked', 'number']) byId(id).hidden = !isAsking();
  byId('onward').hidden = isAtEnd && isLastSheet;
  byId('onward').textContent = (isAtEnd && 'Next sheet') || (index === 0 ? 'Begin' : 'Next question');
  byId('back').hidden = isAsking() || part === 0;
  byId('save').hidden = isAsking();
  if (shown === `${part} ${index}`) return;
  shown = `${part} ${index}`;
  if (isAsking()) {
    byId('asked').textContent = `${questionsHere()[index - 1].name} =`;
    numberBox.value = typed[rowOf(index - 1)];
    if (numberBox.value.trim() && !readings(numberBox.value).length) say('Not a number.', sheet.unreadable);
    else say('');
  } else say(`${sheet.student}:`, `${leftToDo()} When you have finished, save your answers and hand in that file.`, true);
  takeFocus();
});

// Another tab may have this page open too.
addEventListener('storage', () => {
  Object.assign(typed, recall());
  shown = null;
  paint();
});
numberBox.oninput = () => {
  if (isStored) Object.assign(typed, recall());
  typed[rowOf(index - 1)] = numberBox.value;
  isStored = remember(typed);
  if (!isStored) say('This browser will not keep your answers.', 'Save them before you close the page.');
};
numberBox.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter') return;
  event.preventDefault();  // or the same key would press the button that gets the focus
  onward();
});
byId('onward').onclick = onward;
byId('back').onclick = () => showSheet(0);
byId('save').onclick = save;

// Go on from the first blank, or with no blank from the end, where the answers are saved.
const places = sheet.questions.flatMap((own, k) => own.map((_, n) => [k, n + 1]));
const firstBlank = places[typed.findIndex((text) => !text.trim())] ?? [places.at(-1)[0], places.at(-1)[1] + 1];
showSheet(...(typed.some((text) => text.trim()) ? firstBlank : [0]));
