// The key `/` goes to the page's search box.
document.addEventListener("keydown", (event) => {
  const box = document.querySelector("input[type=search]");
  const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey); // AltGr is Ctrl and Alt together.
  if (event.key === "/" && !isShortcut && box instanceof HTMLInputElement && event.target !== box) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});
