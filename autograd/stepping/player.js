// Draws the scene that Python built. Python computes every number and formula; this file only chooses what is visible.
const FONT_SIZE = 14;
const byId = (id) => document.getElementById(id);
const svg = byId('graph');
let scene, last, boxes, cellsOf, edgeLayer, litLayer, boxLayer, tag;  // all set by load
let picture, whole, view;  // what is drawn, its rectangle, and the current view of it
let index = 0;  // the current frame
let openDetail = null;  // the index of the frame that a click on a box opened, if any
let timer = null;  // set while playing
let camera = {x: 0, y: 0, scale: 1};  // the point at the centre, and the pixels per point
let chosenScale = null;  // set when the user zooms
let overview = false;  // whether Fit is on
let reachable = Infinity;  // a worksheet hides the frames after its current question
let beforePaint = () => {};

// For a worksheet's script, which follows this one in the same module.
/* exported limitTo, onFrame */
function limitTo(frame) { reachable = frame; }
function onFrame(listener) { beforePaint = listener; }

// ---- The picture

function add(parent, tag, attributes = {}) {
  const element = parent.appendChild(document.createElementNS(svg.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function addEdge(layer, curve, classes, length, reverse = false) {
  const group = add(layer, 'g', {class: `edge ${classes}`});
  add(group, 'path', {d: `M${curve[0]}C${curve.slice(1, -1).join(' ')}L${curve.at(-1)}`});
  const points = reverse ? [...curve].reverse() : curve;
  const [x, y] = points.at(-1);
  const [backX, backY] = points.findLast((p) => p[0] !== x || p[1] !== y) ?? [x - 1, y];
  const k = length / Math.hypot(backX - x, backY - y), dx = k * (backX - x), dy = k * (backY - y);
  add(group, 'polygon', {points: [x, y, x + dx - 0.42 * dy, y + dy + 0.42 * dx, x + dx + 0.42 * dy, y + dy - 0.42 * dx]});
  return group;
}

function addBundle(layer, [starts, ends, mark]) {
  const d = scene.lists[starts].flatMap((start) => scene.lists[ends].map((end) => `M${start}L${end}`)).join('');
  add(add(layer, 'g', {class: `edge bundle ${mark}`}), 'path', {d});
}

// Routes that share an edge run side by side along it.
function addRoute(curves, k, routes) {
  const transform = `translate(0 ${scene.route_width * (k - (routes.length - 1) / 2)})`;
  const group = add(litLayer, 'g', {class: 'one-route', color: scene.route_colours[k], 'stroke-width': scene.route_width, transform});
  for (const curve of scene.lists[curves]) addEdge(group, scene.lists[curve], '', 0);
}

// While the pointer is on a route's row of the table, the other routes fade.
function singleOut(event) {
  const cell = [...byId('lines').children].indexOf(event.target.closest('.line'));
  const routes = [...litLayer.querySelectorAll('.one-route')], chosen = routes[Math.floor(cell / 3) - 1];
  for (const route of routes) route.classList.toggle('faded', Boolean(chosen) && route !== chosen);
}

function load(data) {
  scene = data;
  last = scene.frames.length - 1;
  picture = null;
  byId('slider').max = last;
  svg.replaceChildren();
  [edgeLayer, litLayer, boxLayer] = ['edges', 'lit', 'boxes'].map((id) => add(svg, 'g', {id}));
  tag = add(svg, 'g', {id: 'tag'});
  cellsOf = scene.boxes.map(() => []);
  scene.cells.forEach((cell, k) => cellsOf[cell.box].push(k));
}

const originalOf = (k) => scene.boxes[k].copy_of ?? k;

function addBox([k, x, y]) {
  const {width, height, role, is_circle: isCircle} = scene.boxes[k], {opens} = scene.boxes[originalOf(k)];
  const group = add(boxLayer, 'g'), corner = role === 'input' ? 0 : 7;
  add(group, 'rect', {class: 'outline', width, height, rx: isCircle ? width / 2 : corner});
  if (opens !== undefined) {
    group.setAttribute('role', 'button');
    group.setAttribute('tabindex', 0);
    group.setAttribute('aria-label', scene.details[opens].title);
    group.onclick = () => showDetail(openDetail === opens ? null : opens);
    group.onkeydown = (event) => { if (event.key === 'Enter') group.onclick(); };
  }
  const cells = cellsOf[k].map((c) => [c, add(group, 'text', {x: scene.cells[c].x, y: scene.cells[c].y, lengthAdjust: 'spacingAndGlyphs'})]);
  return {k, x, y, group, cells};
}

function drawPicture(wanted) {
  if (wanted === picture) return;
  const focused = picture && boxes.find(({group}) => group === document.activeElement);
  picture = wanted;
  whole = [0, 0, picture.width, picture.height];
  edgeLayer.replaceChildren();
  boxLayer.replaceChildren();
  for (const bundle of picture.bundles) addBundle(edgeLayer, bundle);
  for (const [curve, mark] of picture.wires) addEdge(edgeLayer, scene.lists[curve], mark, 7);
  boxes = picture.groups.flatMap((k) => scene.lists[k]).map(addBox);
  if (focused) boxes.find(({k}) => originalOf(k) === originalOf(focused.k))?.group.focus();
}

function write(parent, lines) {
  parent.replaceChildren(...lines.map((pieces) => {
    const line = Object.assign(document.createElement('div'), {className: 'line', role: 'math'});
    line.classList.toggle('continued', scene.terms[pieces[0][0]][0] === '=');
    line.ariaLabel = pieces.map(([k]) => scene.terms[k][0]).join(' ');
    for (const [k, colourName] of pieces) {
      const innerHTML = scene.terms[k][1];  // made by Python, which escaped every label
      const className = `${colourName} ${innerHTML.startsWith('<math') ? '' : 'word'}`;
      const span = line.appendChild(Object.assign(document.createElement('span'), {className, innerHTML}));
      if (scene.route_colours.includes(colourName)) span.style.color = colourName;
    }
    return line;
  }));
}

// Python sized the boxes for DejaVu Sans. In a wider font, text is squeezed so that it stays in its box.
const textMeasurer = document.createElement('canvas').getContext('2d');

function writeCell(element, k, text, colourName, fontFamily) {
  const {box, x, bold} = scene.cells[k], {width, role} = scene.boxes[box];
  const classes = `${bold ? 'bold' : ''} ${colourName}`;
  if (element.textContent === text && element.getAttribute('class') === classes) return;
  element.textContent = text;
  element.setAttribute('class', classes);
  textMeasurer.font = `${bold || colourName ? 'bold' : ''} ${FONT_SIZE}px ${fontFamily}`;
  const most = 2 * Math.min(x, width - x) - 2;
  if (role !== 'caption' && textMeasurer.measureText(text).width > most) element.setAttribute('textLength', most);
  else element.removeAttribute('textLength');
}

// Shrink the text and grow the panel until the formula fits. Each change is made only if it still does not fit.
function fitFormula(frame) {
  const lines = byId('lines'), panel = byId('panel');
  const overflows = () => lines.scrollHeight > lines.clientHeight + 1 || lines.scrollWidth > lines.clientWidth + 1;
  lines.style.fontSize = panel.style.height = '';
  lines.style.overflow = 'hidden';  // a scroll bar would take room, and so keep itself needed
  lines.classList.remove('tight');
  lines.style.setProperty('--least', `${readableFontSize()}px`);
  const usualSize = parseFloat(getComputedStyle(lines).fontSize);
  let size = usualSize;

  function shrinkText(least) {
    while (overflows() && size > least) {
      size = Math.max(least, size - 1);
      lines.style.fontSize = `${size}px`;
    }
  }

  function growPanel(leastGraphHeight) {
    const extra = Math.min(Math.floor(graphArea().height - leastGraphHeight), lines.scrollHeight - lines.clientHeight + 4);
    if (overflows() && extra > 0) panel.style.height = `${panel.getBoundingClientRect().height + extra}px`;
  }

  // The heights at which the frame's own pictures are readable. A graph has none, and can be shown in part.
  const heights = frame.views.filter((v) => 'picture' in v).map((v) => scene.pictures[v.picture])
    .filter(({width}) => width * readableScale() <= graphArea().width).map(({height}) => height * readableScale());
  const smallestPart = openDetail === null && index === last ? 60 : 190;
  const smallestGraph = heights.length ? Math.min(...heights) : smallestPart;
  const wholeGraph = [...heights, scene.pictures[0].height * readableScale()].find((height) => height <= graphArea().height);
  shrinkText(Math.max(15, 0.72 * usualSize));
  growPanel(wholeGraph ?? smallestGraph);
  if (heights.length) {  // a smaller picture is better than the smallest text
    shrinkText(1.15 * readableFontSize());
    growPanel(smallestGraph);
  }
  shrinkText(readableFontSize());
  lines.classList.toggle('tight', overflows());
  if (heights.length) panel.style.height = '';  // the smaller text may need less of the picture's room
  growPanel(smallestGraph);
  if (overflows()) lines.style.overflow = '';  // if even this is not enough, the formula scrolls
}

const currentBoxes = () => (view ? scene.lists[view.boxes] : []);

function paint() {
  beforePaint();
  if (last < 0 || !graphArea().width) return;
  const frame = openDetail === null ? scene.frames[index] : scene.details[openDetail];
  byId('title').textContent = frame.title;
  byId('close').hidden = openDetail === null;
  write(byId('key'), frame.has_legend ? scene.key : []);
  write(byId('lines'), frame.lines);
  byId('lines').dataset.columns = frame.columns;
  fitFormula(frame);
  view = chooseView(frame);

  const past = scene.frames.slice(0, index + 1);
  const texts = new Map(past.flatMap((f) => f.texts)), states = new Map(past.flatMap((f) => f.states));
  const colourNames = new Map(frame.colour_names), {fontFamily} = getComputedStyle(svg);
  litLayer.replaceChildren();
  for (const bundle of view?.bundles ?? []) addBundle(litLayer, bundle);
  const curves = view?.curves ?? [], [classes, head] = curves.length <= 4 ? ['current', 13] : ['current thin', 10];
  for (const curve of curves) addEdge(litLayer, scene.lists[curve], classes, head, frame.reverse);
  view?.routes?.forEach(addRoute);
  for (const {k, x, y, group, cells} of boxes) {
    const original = originalOf(k), {role, mark, opens} = scene.boxes[original];
    const names = ['node', role, mark, states.get(original) ?? 'waiting'];
    if (opens !== undefined) names.push('opens');
    if (currentBoxes().includes(original)) names.push('current');
    group.setAttribute('class', names.join(' '));
    group.setAttribute('transform', `translate(${view?.moved?.[0] === k ? view.moved.slice(1) : [x, y]})`);
    for (const [c, element] of cells) {
      const source = scene.cells[c].copy_of ?? c;
      writeCell(element, c, texts.get(source) ?? scene.cells[c].text, colourNames.get(source) ?? '', fontFamily);
    }
  }
  svg.classList.toggle('close-up', Boolean(view?.moved));
  svg.classList.toggle('with-routes', Boolean(view?.routes));
  tag.replaceChildren();
  for (const [x, y, text] of view?.tags ?? []) add(tag, 'text', {x, y, class: 'local'}).textContent = text;

  byId('slider').value = index;
  byId('slider').setAttribute('aria-valuetext', scene.frames[index].title);
  byId('previous').setAttribute('aria-disabled', index === 0);
  byId('next').setAttribute('aria-disabled', index === Math.min(last, reachable));
  byId('fit').setAttribute('aria-pressed', overview);
}

// ---- The camera

const clamp = (x, low, high) => Math.max(low, Math.min(high, x));
const graphArea = () => svg.getBoundingClientRect();
const readableFontSize = () => clamp(Math.min(innerWidth / 90, innerHeight / 50), 11, 18);  // pixels: 11 on a phone, 14 at 720p
const readableScale = () => 1.002 * readableFontSize() / FONT_SIZE;
const scaleToFit = ([, , width, height]) => Math.min(graphArea().width / width, graphArea().height / height);

function moveCamera(x, y, scale) {
  camera = {x, y, scale};
  const width = graphArea().width / scale, height = graphArea().height / scale;
  svg.setAttribute('viewBox', [x - width / 2, y - height / 2, width, height].join(' '));
}

// Of the views with a picture of their own, the first that is readable when whole. If none is, the nearest to it.
function viewWithPicture(frame) {
  const views = frame.views.filter((v) => 'picture' in v);
  const scaleOf = (v) => scaleToFit([0, 0, scene.pictures[v.picture].width, scene.pictures[v.picture].height]);
  if (overview) return views[0];
  return views.find((v) => scaleOf(v) >= readableScale()) ?? views.sort((a, b) => scaleOf(b) - scaleOf(a))[0];
}

// Choose the largest view that fits at a readable size, and move the camera as little as possible to show it.
function chooseView(frame) {
  const own = viewWithPicture(frame), views = own ? [own] : frame.views;
  drawPicture(scene.pictures[own?.picture ?? 0]);
  const least = readableScale(), all = Math.min(scaleToFit(whole), 1.9 * least);
  let scale = chosenScale ?? Math.max(all, least);
  if (overview) scale = all;
  if (scale <= all) {
    moveCamera(picture.width / 2, picture.height / 2, scale);
    return views[0];
  }
  const chosen = views.find(({rect}) => scaleToFit(rect) >= scale) ?? views.at(-1);
  const rect = chosen?.rect ?? [camera.x, camera.y, 0, 0];
  const used = chosenScale ?? Math.min(scale, scaleToFit(rect));
  const centre = (axis, now, pixels) => {
    const half = pixels / used / 2, start = rect[axis], end = start + rect[axis + 2], size = whole[axis + 2];
    const isVisible = now - half <= start && end <= now + half;
    const wanted = size < 2 * half ? size / 2 : clamp(isVisible ? now : (start + end) / 2, half, size - half);
    return end - start > 2 * half ? (start + end) / 2 : clamp(wanted, end - half, start + half);
  };
  moveCamera(centre(0, camera.x, graphArea().width), centre(1, camera.y, graphArea().height), used);
  return chosen;
}

// Zoom, keeping the point under (clientX, clientY) in place.
function zoom(factor, clientX = graphArea().left + graphArea().width / 2, clientY = graphArea().top + graphArea().height / 2) {
  const scale = clamp(camera.scale * factor, Math.min(0.5, scaleToFit(whole) / 2), 8), shift = 1 / camera.scale - 1 / scale;
  const {left, top, width, height} = graphArea();
  moveCamera(camera.x + (clientX - left - width / 2) * shift, camera.y + (clientY - top - height / 2) * shift, scale);
  chosenScale = scale;
  overview = false;
  byId('fit').setAttribute('aria-pressed', false);
}

// Zoom in, and put the current step in the middle.
function zoomOnStep() {
  zoom(1.4);
  const current = boxes.filter(({group}) => group.classList.contains('current'));
  if (!current.length) return;
  const middle = (axis, side) => {
    const starts = current.map(({k, x, y}) => (view.moved?.[0] === k ? view.moved.slice(1) : [x, y])[axis]);
    return (Math.min(...starts) + Math.max(...current.map(({k}, n) => starts[n] + scene.boxes[k][side]))) / 2;
  };
  moveCamera(middle(0, 'width'), middle(1, 'height'), camera.scale);
}

const pointers = new Map();
svg.onpointerdown = (event) => pointers.set(event.pointerId, event);
for (const end of ['pointerup', 'pointercancel']) addEventListener(end, (event) => pointers.delete(event.pointerId));
svg.onpointermove = (event) => {
  const before = pointers.get(event.pointerId);
  if (before && !event.buttons) pointers.delete(event.pointerId);  // the button was released outside the page
  if (!before || !event.buttons) return;
  const dx = event.clientX - before.clientX, dy = event.clientY - before.clientY;
  if (!svg.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < 4) return;  // too small a move to be a drag
  svg.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, event);
  const other = [...pointers.values()].find((pointer) => pointer !== event);
  const gap = (pointer) => Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY) || 1;
  if (other) zoom(gap(event) / gap(before), other.clientX, other.clientY);
  else moveCamera(clamp(camera.x - dx / camera.scale, 0, picture.width), clamp(camera.y - dy / camera.scale, 0, picture.height), camera.scale);
};
svg.addEventListener('touchmove', (event) => {
  if (event.touches.length > 1) event.preventDefault();
}, {passive: false});
svg.addEventListener('wheel', (event) => {
  if (!event.ctrlKey && !event.metaKey) return;  // plain scrolling belongs to the page
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 300), event.clientX, event.clientY);
}, {passive: false});

// ---- The controls

function show(wanted) {
  index = clamp(wanted, 0, Math.min(last, reachable));
  openDetail = null;
  paint();
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId('play').textContent = 'Play';
}

function play() {
  show(index === last ? 0 : index + 1);
  byId('play').textContent = 'Pause';
  timer = setInterval(() => { show(index + 1); if (index === last) pause(); }, 1500);
}

function go(wanted) { pause(); show(wanted); }

function showDetail(wanted) { pause(); openDetail = wanted; paint(); }

byId('previous').onclick = () => go(index - 1);
byId('next').onclick = () => go(index + 1);
byId('play').onclick = () => (timer ? pause() : play());
byId('slider').oninput = (event) => go(Number(event.target.value));
byId('lines').onpointerover = byId('lines').onpointerleave = singleOut;
byId('close').onclick = () => showDetail(null);
byId('in').onclick = zoomOnStep;
byId('out').onclick = () => zoom(1 / 1.4);
byId('fit').onclick = () => { overview = !overview; chosenScale = null; paint(); };
byId('theme').onclick = () => document.documentElement.classList.toggle('dark');
// After a click, Space must step, and not press that button again.
for (const button of document.querySelectorAll('button')) {
  button.addEventListener('click', (event) => { if (event.detail > 0) button.blur(); });  // detail is 0 for a key press
}
document.onkeydown = (event) => {
  const step = {ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1, Home: -last, End: last, Escape: 0};
  if (event.target.tagName !== 'BUTTON') step[' '] = event.shiftKey ? -1 : 1;
  if (event.key === 'Escape' && openDetail === null) parent.postMessage({chainrule: true, escape: true}, '*');
  if (!(event.key in step) || event.altKey || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  go(index + step[event.key]);
};

const prefersDark = matchMedia('(prefers-color-scheme: dark)');
prefersDark.onchange = () => document.documentElement.classList.toggle('dark', prefersDark.matches);
if (prefersDark.matches) prefersDark.onchange();

// The page around the player may send a theme, or another scene. With no `start`, the step stays where it is.
addEventListener('message', ({source, data}) => {
  if (source !== parent || !data?.chainrule) return;
  if ('dark' in data) document.documentElement.classList.toggle('dark', data.dark);
  if (!data.scene) return;
  load(data.scene);
  if ('start' in data) {
    chosenScale = null;
    overview = false;
  }
  go(data.start ?? index);
  if (data.focus) byId('slider').focus();  // so that Tab need not pass through every box of the graph
});

load(JSON.parse(byId('data').textContent));
new ResizeObserver(paint).observe(document.body);
paint();
// The maths font changes the size of every formula, so measure again once it is ready.
for (const font of document.fonts) font.load().then(paint, paint);
