// The two places that show the chain rule's player: the close-up of one weight, and the formula tab.
import {fill, make, refresh, showsValueInUse, write} from './dom.js';

// Load a player into an iframe, and return a function that sends it updates. An iframe reloads when it is moved in
// the page, so the whole state is sent again on each load.
function player(frame, page) {
  let state = {chainrule: true};
  frame.onload = () => frame.contentWindow.postMessage(state, '*');
  frame.srcdoc = page;
  return (update) => {
    state = {...state, ...update, focus: false};
    frame.contentWindow?.postMessage({chainrule: true, ...update}, '*');
  };
}

export function players($, page, send, sendWhenFree, signal) {
  const closeup = player($('player'), page), formula = player($('formula-player'), page);
  const explain = () => send({type: 'explain', by: $('by').value, mode: $('mode').value});
  let text = null, inputs = [];
  let isAskedFor = false;  // a late reply to one of the close-up's menus must not open it again

  $('explain').onclick = () => { isAskedFor = true; explain(); };
  $('by').onchange = $('mode').onchange = explain;
  $('close-closeup').onclick = () => $('closeup').close();
  $('take-step').onclick = () => { $('closeup').close(); send({type: 'step'}); };
  addEventListener('message', ({source, data}) => {
    if (source === $('player').contentWindow && data?.escape) $('closeup').close();
  }, {signal});
  // Read a box at once. By the time that the message is sent, an older reply may have written into it.
  $('formula').oninput = ({target: {value}}) => sendWhenFree('formula', () => ({type: 'set', name: 'formula', value}));

  function slider(name, k) {
    const change = ({target: {value}}) => {
      if (value) sendWhenFree(name, () => ({type: 'input', name, value}));
    };
    const box = make('input', {id: `number-${k}`, type: 'number', step: 'any', ariaLabel: name, oninput: change});
    showsValueInUse(box, () => inputs[k]?.value);
    return make('div', {className: 'input'}, make('b', {}, name), box, make('span'),
      make('input', {id: `slider-${k}`, type: 'range', min: -5, max: 5, step: 0.05, ariaLabel: `Drag ${name}`, oninput: change}));
  }

  return {
    setTheme(dark) { for (const tell of [closeup, formula]) tell({dark}); },

    open({title, scene, start}) {
      if (isAskedFor) $('closeup').showModal();
      isAskedFor = false;
      if (!$('closeup').open) return;
      write($('closeup-title'), title);
      $('player').focus();
      closeup({scene, start, focus: true});
    },

    // The markup here is MathML that Python made, with every name escaped.
    paint(view, isRefused) {
      ({inputs} = view);
      fill($('formula'), view.text, isRefused);
      write($('fault'), view.fault);
      $('result').innerHTML = view.result;
      refresh($('inputs'), view.inputs.map(({name}) => name), slider);
      view.inputs.forEach(({value, gradient}, k) => {
        const [, number, slope, range] = $('inputs').children[k].children;
        if (!range.matches(':focus')) [range.min, range.max] = [-1, 1].map((sign) => sign * Math.max(5, Math.ceil(Math.abs(value))));
        for (const input of [number, range]) fill(input, value, isRefused);
        slope.innerHTML = gradient;
      });
      $('formula-player').classList.toggle('stale', !view.scene);
      if (!view.scene) return;
      formula(text === view.text ? {scene: view.scene} : {scene: view.scene, start: view.scene.frames.length - 1});
      text = view.text;
    },
  };
}
