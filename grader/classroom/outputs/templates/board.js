const links = [...document.querySelectorAll("nav a")];
const shown = () => Math.max(0, links.findIndex((link) => link.hash === location.hash));
onhashchange = () => links.forEach((link, at) => { link.ariaCurrent = at === shown() ? "page" : null; });
onhashchange();
// A presenter's remote sends Page Up and Page Down.
onkeydown = ({ key, altKey, ctrlKey, metaKey }) => {
  const step = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[key];
  if (step && !(altKey || ctrlKey || metaKey)) links.at((shown() + step) % links.length).click();
};
keepCurrent(); // Live or not: nobody stands by a projector to reload it when watching starts again.
