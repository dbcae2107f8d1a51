// Sends what the user does to Python, and paints what comes back. Every number and sentence arrives ready.
//
// A host provides `send(message)`, `maxPending` (how many messages may wait for a reply while training),
// `showLink(link)`, `linkText(link)` and `linkNote`, and perhaps `keepTheme(dark)`. It passes each reply to `receive`.
import {charts} from './charts.js';
import {control} from './controls.js';
import {asPixels, download, refresh, write} from './dom.js';
import {fileDialog} from './file_dialog.js';
import {followBar} from './follow_bar.js';
import {network} from './network.js';
import {notices} from './notices.js';
import {players} from './players.js';
import {pointerInput} from './pointer.js';
import {practiceDialog} from './practice_dialog.js';
import {timeline} from './timeline.js';

export function mount(root, playerPage, host) {
  const $ = (id) => root.getElementById(id), aborter = new AbortController(), deferred = new Map();
  let setup = null, palettes = {}, link = '', playing = false, seeking = false, lastAsked = 0;
  let isConnected = false, areControlsPainted = false;
  let pending = [];  // the type of each message that Python has yet to answer, oldest first
  const skipButtons = root.querySelectorAll('.skip button');  // these are seen only by a user of the keyboard

  function send(message) {
    if (message.type !== 'hello' && !isConnected) return;
    if (message.type !== 'advance' && !message.continues) notice.say('');  // a stroke's notice outlasts the stroke
    pending.push(message.type);
    host.send(message);
  }

  // During a drag, wait until Python has answered, and then send only the latest state.
  function sendWhenFree(key, messageOf) {
    if (pending.length) deferred.set(key, messageOf);
    else send(messageOf());
  }

  function pause() {
    if (playing) send({type: 'play', playing: false});
  }

  const set = (name, value) => send({type: 'set', name, value});
  const notice = notices($, send), plots = charts($), diagram = network($, send, set);
  const pointer = pointerInput($, send, sendWhenFree), losses = timeline($, send, sendWhenFree);
  const bar = followBar($, send, pause), files = fileDialog($, send, notice.say);
  const chainRule = players($, playerPage, send, sendWhenFree, aborter.signal), practice = practiceDialog($, send, aborter.signal);

  function enable(isOn) {
    isConnected = isOn;
    $('everything').disabled = $('play').disabled = !isOn;
    playing = seeking = false;
    pending = [];
    deferred.clear();
    if (isOn) notice.setProblem('');
    else for (const dialog of root.querySelectorAll('dialog[open]')) dialog.close();  // it would cover the notice
  }

  function setUp(update) {
    setup = update;
    palettes = Object.fromEntries(Object.entries(setup.palettes).map(([name, colours]) => [name, asPixels(colours)]));
    const hidden = setup.hide.value.split(','), isFormula = setup.tab === 'formula';
    areControlsPainted = false;
    $('train').hidden = isFormula;
    $('formula-tab').hidden = !isFormula;
    $('tab-train').ariaPressed = !isFormula;
    $('tab-formula').ariaPressed = isFormula;
    for (const id of ['presets', 'get-model', 'get-script']) $(id).hidden = isFormula;
    $('tabs').hidden = hidden.includes('tab');
    $('open-csv').hidden = hidden.includes('data');
    write($('note'), setup.note);
    for (const part of [diagram, plots, pointer, bar, files]) part.setUp(setup);
  }

  function paintControls() {
    for (const part of ['presets', 'data', 'training', 'speed', 'view']) refresh($(part), setup.controls[part], (c) => control(c, set));
    refresh($('hide'), [setup.hide], (c) => control(c, set));
    $('training-title').hidden = !setup.controls.training.length;
    for (const button of skipButtons) button.hidden = !$(button.dataset.to);
    areControlsPainted = true;
  }

  function paint(reply) {
    const {frame} = reply, isSettled = !pending.length && !deferred.size && !reply.seeking;
    if (reply.setup) setUp(reply.setup);
    // Controls wait for the reply to their latest change. An older reply would undo that change.
    if (!areControlsPainted && !pending.includes('set')) paintControls();
    if (reply.preview && !pending.includes('column')) files.show(reply.preview);
    notice.warn(frame?.warning);
    if (reply.notice) notice.say(reply.notice);
    if (reply.download) download(reply.download);
    if (reply.closeup) chainRule.open(reply.closeup);
    if (reply.formula) chainRule.paint(reply.formula, reply.refused);
    practice.paint(reply);
    if (reply.link !== link) {
      link = reply.link;
      $('link').value = host.linkText(link);
      write($('copy'), 'Copy');
    }
    ({playing, seeking} = reply);
    write($('play'), playing ? '❚❚ Pause' : '▶ Play');
    if (!frame) return;
    for (const id of ['epoch', 'steps']) write($(id), frame[id]);
    write($('watch'), frame.hint.text);
    write($('compare'), frame.hint.button);
    $('compare').hidden = !frame.hint.button;
    $('compare').disabled = !frame.hint.isReady;
    bar.paint(reply, isSettled);
    diagram.paint(frame, palettes);
    losses.paint(frame, isSettled);
    plots.paint(frame, palettes);
  }

  function receive(reply) {
    pending.shift();
    if (!reply.setup && reply.version !== setup?.version) {  // another view has changed the settings
      send({type: 'hello'});
      return;
    }
    const before = link;
    paint(reply);
    if (link !== before || reply.setup) host.showLink(link);
    for (const [key, messageOf] of deferred) {
      deferred.delete(key);
      send(messageOf());
    }
  }

  function tick(now) {
    if (aborter.signal.aborted) return;
    requestAnimationFrame(tick);
    const isMoving = playing || seeking;
    if (isMoving && (pending.length >= host.maxPending || deferred.size)) return;
    if (isMoving) send({type: 'advance', seconds: (now - lastAsked) / 1000});
    lastAsked = now;
  }
  requestAnimationFrame(tick);

  function setTheme(dark) {
    root.querySelector('.playground').classList.toggle('dark', dark);
    chainRule.setTheme(dark);
    practice.setTheme(dark);
    plots.redraw();
  }

  // If the first click of a double-click closes a dialog or a notice, the second must not press what was under it.
  // Firefox counts clicks for each element, so the second is known by its time and place.
  let first = null;
  root.addEventListener('click', (event) => {
    const {timeStamp, clientX: x, clientY: y} = event, cover = event.target.closest('dialog, #notice');
    const isSecond = first && timeStamp - first.timeStamp < 500 && Math.hypot(x - first.x, y - first.y) < 5;
    if (isSecond && !cover) {
      event.stopPropagation();
      event.preventDefault();
    }
    first = cover && event.detail ? {timeStamp, x, y} : null;
  }, {capture: true});

  $('play').onclick = () => send({type: 'play', playing: !playing});
  for (const type of ['step', 'reset']) $(type).onclick = () => send({type});
  $('compare').onclick = () => {
    send({type: 'compare'});
    $('play').focus({preventScroll: true});
  };
  for (const tab of ['train', 'formula']) $(`tab-${tab}`).onclick = () => set('tab', tab);
  for (const what of ['model', 'script']) $(`get-${what}`).onclick = () => send({type: 'download', what});
  for (const button of skipButtons) button.onclick = () => $(button.dataset.to).focus();
  $('theme').onclick = () => {
    const dark = !root.querySelector('.dark');
    setTheme(dark);
    host.keepTheme?.(dark);
  };
  write($('link-note'), host.linkNote);
  $('share').onclick = () => { write($('copy'), 'Copy'); $('sharing').showModal(); };
  $('close-sharing').onclick = () => $('sharing').close();
  $('copy').onclick = () => {
    $('link').select();
    navigator.clipboard?.writeText($('link').value).then(() => write($('copy'), 'Copied'));
  };

  return {send, receive, paint, say: notice.say, setProblem: notice.setProblem, enable, setTheme, stop: () => aborter.abort()};
}
