// Opening a CSV file: its first rows are shown with each column's role, and the user confirms the target.
import {control} from './controls.js';
import {make, refresh, write} from './dom.js';

export function fileDialog($, send, say) {
  const dialog = $('file-dialog'), set = (name, value) => send({type: 'column', name, value});
  let mostBytes = 0, isAskedFor = false;  // a late reply about a column must not open the dialog again

  $('open-csv').onclick = () => $('file').click();
  $('file').onchange = () => {
    const [file] = $('file').files, reader = new FileReader();
    reader.onload = () => {
      isAskedFor = true;
      send({type: 'csv', name: file.name, size: file.size, content: reader.result.split(',')[1] ?? ''});
    };
    reader.onerror = () => say(`${file.name} could not be read.`);
    reader.readAsDataURL(file.slice(0, mostBytes));
    $('file').value = '';
  };
  $('use-file').onclick = () => dialog.close('use');
  $('cancel-file').onclick = () => dialog.close();
  dialog.onclose = () => send({type: dialog.returnValue === 'use' ? 'use file' : 'cancel file'});

  return {
    setUp(setup) { ({mostBytes} = setup); },

    show({title, question, columns, controls, summary, isUsable}) {
      const row = (tag, contentOf) =>
        make('tr', {}, ...columns.map((column) => make(tag, {className: `role-${column.role}`}, ...contentOf(column))));
      write($('file-title'), title);
      write($('file-question'), question);
      write($('file-summary'), summary);
      $('use-file').disabled = !isUsable;
      refresh($('file-controls'), controls, (description) => control(description, set, 'file'));
      $('file-table').replaceChildren(
        row('th', ({name, role}) => [name, make('small', {}, role)]),
        ...columns[0].cells.map((_, k) => row('td', ({cells}) => [cells[k]])));
      $('file-reasons').replaceChildren(
        ...columns.filter(({why}) => why).map(({name, why}) => make('li', {}, make('b', {}, name), ` is not used: ${why}.`)));
      if (!isAskedFor) return;
      isAskedFor = false;
      dialog.returnValue = '';
      dialog.showModal();
      $(question ? 'file-header' : 'file-target').focus();
    },
  };
}
