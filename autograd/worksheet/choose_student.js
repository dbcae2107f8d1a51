// The start of a page for a whole class. It runs before player.js, and gives it the sheets of the student who is named.
const classData = document.getElementById('data');
const {title: classTitle, first: firstSheets, students: packedSheets} = JSON.parse(classData.textContent);

// The same 64-bit FNV-1a hash as in page.py, so that the page needs no list of names.
function codeOf(name) {
  const plain = name.normalize('NFKC').toLowerCase().replaceAll('’', "'").trim().split(/\s+/).join(' ');
  const step = (hash, byte) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return new TextEncoder().encode(`${classTitle}\n${plain}`).reduce(step, 0xcbf29ce484222325n).toString(16);
}

function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

function withDifference(base, difference) {
  if (Array.isArray(difference)) return difference[0];
  for (const [key, part] of Object.entries(difference)) base[key] = withDifference(base[key], part);
  return base;
}

document.title = classTitle;
document.body.insertAdjacentHTML('beforeend', `
  <dialog id="who" aria-labelledby="who-title">
    <h2 id="who-title"></h2>
    <label for="name">Your name or ID, as your teacher listed it</label>
    <p><input id="name" autocapitalize="off" autocorrect="off" spellcheck="false" enterkeyhint="go"> <button id="open">Open my sheets</button></p>
    <p id="unknown" role="alert"></p>
  </dialog>`);
const whoDialog = document.getElementById('who'), nameBox = document.getElementById('name');
document.getElementById('who-title').textContent = classTitle;
whoDialog.onclose = () => whoDialog.showModal();  // as after Escape
whoDialog.showModal();

const studentName = await new Promise((resolve) => {
  function open() {
    if (codeOf(nameBox.value) in packedSheets) resolve(nameBox.value.trim());
    else document.getElementById('unknown').textContent = 'Nobody is listed that way. Try your full name with its accents, your ID or your email address, or ask your teacher.';
  }
  document.getElementById('open').onclick = open;
  nameBox.onkeydown = (event) => {
    if (event.key !== 'Enter' || event.isComposing) return;
    event.preventDefault();  // or the same key would press the button that gets the focus
    open();
  };
});
const ownData = withDifference(firstSheets, await unpacked(packedSheets[codeOf(studentName)]));
ownData.sheet.student = studentName;
classData.textContent = JSON.stringify(ownData);
whoDialog.remove();
