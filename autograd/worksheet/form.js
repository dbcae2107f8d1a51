// The answer form of a worksheet. It runs after player.js, in the same module, and before the script of one mode.
/* global byId, scene */
/* exported sheet, numberBox, replyLine, readings, say, takeFocus, remember, recall */
const sheet = scene.sheet;
document.title = sheet.title;
byId('play').hidden = true;
// The box is for text: a phone's keyboard for numbers may have no minus sign.
byId('panel').insertAdjacentHTML('afterend', `
  <section id="answer">
    <div id="entry">
      <label id="asked" for="number"></label>
      <input id="number" type="text" maxlength="100" autocomplete="off" autocapitalize="off" autocorrect="off" spellcheck="false" enterkeyhint="go">
    </div>
    <div id="reply" role="status" tabindex="-1"></div>
  </section>`);
const numberBox = byId('number'), replyLine = byId('reply');
numberBox.addEventListener('keydown', (event) => {
  if (!/^(Page|Escape)/.test(event.key)) event.stopPropagation();  // the arrows and Space are for typing here
});

// The numbers that a text can mean. The patterns come from Python, which reads handed-in answers in the same way.
function readings(text) {
  const {number, minusSigns, raised, groupMarks, thousands} = sheet.patterns, all = (pattern) => new RegExp(pattern, 'g');
  const found = text.replace(all(raised), '^$&').normalize('NFKC').replace(all(minusSigns), '-').match(new RegExp(number));
  if (!found) return [];
  const decimal = (sign, digits, exponent = 0) => (new RegExp(thousands).test(digits) ? ['.', ''] : ['.'])
    .map((mark) => Number(`${sign}${digits.replace(all(groupMarks), '').replace(',', mark)}e${exponent}`));
  const bottoms = found[5] ? decimal(...found.slice(4, 7)) : [1];
  return decimal(...found.slice(1, 4)).flatMap((top) => bottoms.map((bottom) => top / bottom)).filter(Number.isFinite);
}

// Show a reply, which a screen reader also reads out.
function say(heading, text = '', isGood = false) {
  replyLine.className = isGood ? 'right' : '';
  replyLine.replaceChildren(Object.assign(document.createElement('strong'), {textContent: heading}), ` ${text}`);
}

// Put the keyboard where the work goes on. A sheet in a notebook must not take it from the cell that is being edited.
function takeFocus() {
  if ((window !== parent && !document.hasFocus()) || document.activeElement === byId('slider')) return;
  const isOnControl = document.activeElement.matches('nav button');
  if (!numberBox.hidden) {
    numberBox.focus();
    numberBox.select();
  } else if (!isOnControl) (byId('entry').querySelector('button.onward:not([hidden])') ?? replyLine).focus();
}

addEventListener('focus', () => { if (document.activeElement === document.body) takeFocus(); });

// A browser may refuse to store anything. The sheet then still works, until it is closed.
function remember(progress) {
  try {
    localStorage.setItem(`chainrule-sheet-${sheet.id}`, JSON.stringify(progress));
    return true;
  } catch {
    return false;
  }
}

function recall() {
  try {
    return JSON.parse(localStorage.getItem(`chainrule-sheet-${sheet.id}`));
  } catch {
    return null;
  }
}
