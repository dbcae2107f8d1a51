// Sends what the user does to Python, and paints what comes back. Every number and sentence arrives ready.
//
// A host has `send(message)`, `depth` (how many frames may be on their way at once), `showLink(link)` and
// `linkText(link)`. It hands each reply to `receive`.
import {charts} from './charts.js';
import {control} from './controls.js';
import {asPixels, download, fill, make, refresh, write} from './dom.js';
import {network} from './network.js';
import {players} from './players.js';
import {pointing} from './pointing.js';

export function mount(root, playerPage, host) {
  const $ = (id) => root.getElementById(id), stopper = new AbortController(), later = new Map();
  let setup = null, palettes = {}, link = '', playing = false, waiting = 0, lastAsked = 0, lastPicked = {};

  function send(message) {
    if (message.type !== 'advance') say('');
    waiting += 1;
    host.send(message);
  }

  // For a drag: only its latest state is worth sending, once Python is free.
  function sendWhenFree(key, messageOf) {
    if (waiting) later.set(key, messageOf);
    else send(messageOf());
  }

  const set = (name, value) => send({type: 'set', name, value});
  const plots = charts($), diagram = network($, send, set), pointer = pointing($, send, sendWhenFree);
  const chainRule = players($, playerPage, send, sendWhenFree, stopper.signal);

  function say(text, progress) {
    $('notice').hidden = !text;
    write($('notice-text'), text);
    $('progress').hidden = progress === undefined;
    $('progress').value = progress ?? 0;
    $('dismiss').hidden = $('everything').disabled;
  }

  function enable(isOn) {
    $('everything').disabled = $('play').disabled = !isOn;
    playing &&= isOn;
  }

  function setUp(news) {
    setup = news;
    palettes = {signed: asPixels(setup.palettes.signed), classes: asPixels(setup.palettes.classes)};
    const hidden = setup.hide.value.split(','), isFormula = setup.tab === 'formula';
    for (const part of ['presets', 'data', 'training', 'view']) refresh($(part), setup.controls[part], (c) => control(c, set));
    refresh($('hide'), [setup.hide], (c) => control(c, set));
    [$('train').hidden, $('formula-tab').hidden] = [isFormula, !isFormula];
    [$('tab-train').ariaPressed, $('tab-formula').ariaPressed] = [!isFormula, isFormula];
    for (const id of ['presets', 'get-model', 'get-script']) $(id).hidden = isFormula;
    [$('tabs').hidden, $('open-csv').hidden] = [hidden.includes('tab'), hidden.includes('data')];
    $('training-title').hidden = !setup.controls.training.length;
    for (const id of ['watch', 'note']) write($(id), setup[id]);
    refresh($('weight'), setup.pictures.weights, (name, value) => make('option', {value}, name));
    $('row').max = setup.pictures.points.length - 1;
    for (const part of [diagram, plots, pointer]) part.setUp(setup);
  }

  function paint(reply) {
    if (reply.setup) setUp(reply.setup);
    if (reply.notice) say(reply.notice);
    if (reply.download) download(reply.download);
    if (reply.closeup) chainRule.open(reply.closeup);
    if (reply.formula) chainRule.paint(reply.formula);
    if (reply.link !== link) $('link').value = host.linkText(link = reply.link);
    playing = reply.playing;
    write($('play'), playing ? '❚❚ Pause' : '▶ Play');
    if (!reply.frame) return;
    const {frame} = reply, {picked} = frame;
    for (const id of ['epoch', 'steps']) write($(id), frame[id]);
    for (const id of ['about', 'gradient']) write($(id), picked[id]);
    for (const id of ['weight', 'row']) if (reply.setup || picked[id] !== lastPicked[id]) $(id).value = picked[id];
    if (reply.setup || picked.weight !== lastPicked.weight) $('value').value = picked.value;
    fill($('value'), picked.value);
    lastPicked = picked;
    diagram.paint(frame, palettes);
    plots.paint(frame, palettes);
  }

  function receive(reply) {
    waiting = Math.max(0, waiting - 1);
    if (!reply.setup && reply.version !== setup?.version) {  // another view has changed the settings
      send({type: 'hello'});
      return;
    }
    const before = link;
    paint(reply);
    if (link !== before) host.showLink(link);
    for (const [key, messageOf] of later) if (later.delete(key)) send(messageOf());
  }

  function tick(now) {
    if (stopper.signal.aborted) return;
    requestAnimationFrame(tick);
    if (playing && (waiting >= host.depth || later.size)) return;
    if (playing) send({type: 'advance', seconds: (now - lastAsked) / 1000});
    lastAsked = now;
  }
  requestAnimationFrame(tick);

  function setTheme(dark) {
    root.querySelector('.playground').classList.toggle('dark', dark);
    chainRule.setTheme(dark);
    plots.redraw();
  }

  $('play').onclick = () => send({type: 'play', playing: !playing});
  for (const type of ['step', 'reset']) $(type).onclick = () => send({type});
  for (const tab of ['train', 'formula']) $(`tab-${tab}`).onclick = () => set('tab', tab);
  for (const what of ['model', 'script']) $(`get-${what}`).onclick = () => send({type: 'download', what});
  $('row').oninput = () => $('row').value && send({type: 'pick', row: Math.round($('row').value)});
  $('weight').onchange = () => send({type: 'pick', weight: Number($('weight').value)});
  $('value').onchange = () => send({type: 'edit', value: $('value').value});
  $('theme').onclick = () => setTheme(!root.querySelector('.dark'));
  $('dismiss').onclick = () => say('');
  $('share').onclick = () => { write($('copy'), 'Copy'); $('sharing').showModal(); };
  $('close-sharing').onclick = () => $('sharing').close();
  $('copy').onclick = () => {
    $('link').select();
    navigator.clipboard?.writeText($('link').value).then(() => write($('copy'), 'Copied'));
  };
  $('open-csv').onclick = () => $('file').click();
  $('file').onchange = () => {
    const [file] = $('file').files, reader = new FileReader();
    reader.onload = () => send({type: 'csv', name: file.name, size: file.size, content: reader.result.split(',')[1] ?? ''});
    reader.onerror = () => say(`${file.name} could not be read.`);
    reader.readAsDataURL(file.slice(0, setup.mostBytes));
    $('file').value = '';
  };

  return {send, receive, paint, say, enable, setTheme, stop: () => stopper.abort()};
}
