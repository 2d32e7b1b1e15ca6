"use strict";
const RELOAD_SECONDS = 5;
const STOPPED_SECONDS = 30; // Three times the longest that a watcher leaves a page unwritten.
const isLive = "live" in document.body.dataset;
const byId = (id) => document.getElementById(id);

// Reloads the page, and says whether it is still being written.
function keepCurrent(beforeReload = () => {}) {
  const written = +byId("freshness").dataset.written;
  // The writer's clock may be wrong, so once we have seen the page change we go by our own.
  const last = history.state;
  const changed = !last ? Math.min(written, Date.now()) : last.written === written ? last.changed : Date.now();
  const isRecent = () => Date.now() - changed < STOPPED_SECONDS * 1000;
  let touched = Date.now();
  const tell = () => {
    if (!isLive) return;
    byId("live").hidden = !isRecent();
    byId("stopped").hidden = isRecent();
  };
  tell();
  for (const kind of ["input", "pointerdown", "keydown", "wheel"]) {
    addEventListener(kind, () => { touched = Date.now(); }, { passive: true });
  }
  setInterval(async () => {
    if (isLive && !isRecent()) byId("live").hidden = true;
    if (document.querySelector("[open]") || Date.now() - touched < RELOAD_SECONDS * 1000) return;
    touched = Date.now();
    // The browser's error page would never reload itself.
    if (location.protocol !== "file:" && !(await serverAnswers())) return tell();
    if (document.querySelector("[open]")) return;
    beforeReload();
    history.replaceState({ written, changed }, "");
    location.reload();
  }, 500);
}

function serverAnswers() {
  const options = { method: "HEAD", mode: "no-cors", cache: "no-store", signal: AbortSignal.timeout(RELOAD_SECONDS * 1000) };
  return fetch(location.href, options).then((reply) => reply.status < 500, () => false);
}
