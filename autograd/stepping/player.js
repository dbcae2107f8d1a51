// Draws the scene that scene.py scripted. Every number and formula arrives as text; nothing is computed here.
const byId = (id) => document.getElementById(id);
const scene = JSON.parse(byId('scene').textContent);
const svg = byId('graph');
const last = scene.frames.length - 1;
let index = 0, timer = null, view = null, grabbed = null;

function add(parent, tag, attributes = {}) {
  const element = parent.appendChild(document.createElementNS(svg.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const edges = scene.edges.map((points) => {
  const group = add(svg, 'g');
  add(group, 'path', {d: `M${points[0]}C${points.slice(1, -1).join(' ')}L${points.at(-1)}`});
  return {group, points, arrow: add(group, 'polygon')};
});

const boxes = scene.boxes.map((box) => {
  const group = add(svg, 'g', {transform: `translate(${box.x} ${box.y})`});
  const rx = ['input', 'constant'].includes(box.role) ? 0 : 7, x = (box.tab + box.width) / 2;
  add(group, 'rect', {class: 'outline', width: box.width, height: box.height, rx});
  if (box.tab) {
    add(group, 'rect', {class: 'tab', x: 3, y: 3, width: box.tab - 3, height: box.height - 6});
    add(group, 'text', {x: box.tab / 2 + 1.5, y: box.height / 2 + 4.5}).textContent = box.operation;
  }
  const value = add(group, 'text', {class: 'value', x, y: 17.5});
  return {box, group, value, derivative: add(group, 'text', {class: 'derivative', x, y: 34.5})};
});

function arrowhead(points, length) {
  const [x, y] = points.at(-1);
  const [backX, backY] = points.findLast((p) => p[0] !== x || p[1] !== y) ?? [x - 1, y];
  const k = length / Math.hypot(backX - x, backY - y), dx = k * (backX - x), dy = k * (backY - y);
  return [[x, y], [x + dx - 0.42 * dy, y + dy + 0.42 * dx], [x + dx + 0.42 * dy, y + dy - 0.42 * dx]].join(' ');
}

function show(wanted) {
  index = Math.max(0, Math.min(last, wanted));
  const frame = scene.frames[index];
  const states = new Map(scene.frames.slice(0, index + 1).flatMap((f) => f.changes.map(([k, ...state]) => [k, state])));
  const current = index ? frame.changes.slice(0, 1).map(([k]) => k) : [];
  boxes.forEach(({box, group, value, derivative}, k) => {
    const [state, text] = states.get(k) ?? ['waiting', ''];
    group.setAttribute('class', `node ${box.role} ${state}${current.includes(k) ? ' current' : ''}`);
    value.textContent = (box.name ? box.name + ' = ' : '') + (state === 'waiting' ? '?' : box.value);
    derivative.textContent = text;
  });
  edges.forEach(({group, points, arrow}, k) => {
    const lit = frame.edges.includes(k);
    group.setAttribute('class', lit ? 'edge current' : 'edge');
    arrow.setAttribute('points', arrowhead(lit && frame.reverse ? [...points].reverse() : points, lit ? 13 : 8));
  });
  byId('title').textContent = frame.title;
  byId('lines').replaceChildren(...frame.lines.map((textContent) => Object.assign(document.createElement('div'), {textContent})));
  byId('slider').value = index;
  byId('slider').setAttribute('aria-valuetext', frame.title);
  byId('previous').setAttribute('aria-disabled', index === 0);
  byId('next').setAttribute('aria-disabled', index === last);
  if (current.length) follow(scene.boxes[current[0]]);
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

// The view is a centre and a zoom, where 1 fits the whole graph.
function look(x, y, zoom) {
  view = {x: Math.max(0, Math.min(scene.width, x)), y: Math.max(0, Math.min(scene.height, y)), zoom};
  const width = scene.width / zoom, height = scene.height / zoom;
  svg.setAttribute('viewBox', [view.x - width / 2, view.y - height / 2, width, height].join(' '));
}

function fit() {
  const scale = Math.min(svg.clientWidth / scene.width, svg.clientHeight / scene.height);
  look(scene.width / 2, scene.height / 2, scale > 1.8 ? 1.8 / scale : 1);  // a tiny graph need not fill the page
}

function zoomBy(factor) { look(view.x, view.y, Math.max(0.2, Math.min(60, view.zoom * factor))); }

// When zoomed in, keep the node that is changing in sight.
function follow(box) {
  const x = box.x + box.width / 2, y = box.y + box.height / 2;
  const hidden = Math.abs(x - view.x) > scene.width / view.zoom / 2 || Math.abs(y - view.y) > scene.height / view.zoom / 2;
  if (view.zoom > 1 && hidden) look(x, y, view.zoom);
}

byId('previous').onclick = () => go(index - 1);
byId('next').onclick = () => go(index + 1);
byId('play').onclick = () => (timer ? pause() : play());
byId('slider').max = last;
byId('slider').oninput = (event) => go(Number(event.target.value));
byId('in').onclick = () => zoomBy(1.4);
byId('out').onclick = () => zoomBy(1 / 1.4);
byId('fit').onclick = fit;
byId('theme').onclick = () => document.documentElement.classList.toggle('dark');
document.onkeydown = (event) => {
  const wanted = {ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: last}[event.key];
  if (wanted === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  go(wanted);
};
svg.addEventListener('wheel', (event) => {
  if (!event.ctrlKey && !event.metaKey) return;  // plain scrolling belongs to the page
  event.preventDefault();
  zoomBy(Math.exp(-event.deltaY / 300));
}, {passive: false});
svg.onpointerdown = (event) => { grabbed = event; svg.setPointerCapture(event.pointerId); };
svg.onlostpointercapture = () => { grabbed = null; };
svg.onpointermove = (event) => {
  if (!grabbed) return;
  const scale = svg.getScreenCTM().a;
  look(view.x - (event.clientX - grabbed.clientX) / scale, view.y - (event.clientY - grabbed.clientY) / scale, view.zoom);
  grabbed = event;
};

if (matchMedia('(prefers-color-scheme: dark)').matches) document.documentElement.classList.add('dark');
fit();
show(0);
