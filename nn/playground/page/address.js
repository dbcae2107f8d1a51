// For a playground that has a page of its own: the settings live in its address, and the theme is the system's.
import {mount} from './app.js';

export function mountPage(send) {
  let timer = null;
  const app = mount(document, JSON.parse(document.getElementById('player-page').textContent), {
    send,
    depth: 1,
    linkText: (link) => `${location.href.split('#')[0]}#${link}`,
    showLink(link) {  // browsers limit how often an address may change
      clearTimeout(timer);
      timer = setTimeout(() => history.replaceState(null, '', `#${link}`), 150);
    },
  });
  const night = matchMedia('(prefers-color-scheme: dark)');
  night.onchange = () => app.setTheme(night.matches);
  night.onchange();

  function start() {
    onhashchange = () => app.send({type: 'link', link: location.hash.slice(0, 100000)});
    app.enable(true);
    onhashchange();
  }
  return {...app, start};
}
