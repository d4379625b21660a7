// As much of a browser as a script needs to write text or to decode its data.
(function (window) {
  let written = [];
  let known = [];
  const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  window.window = window.self = window;
  window.document = {
    write: (...texts) => void written.push(...texts),
    writeln: (...texts) => void written.push(...texts, "\n"),
  };
  window.atob = (text) =>
    String(text)
      .replace(/[^A-Za-z0-9+/]/g, "")
      .replace(/.{1,4}/g, (group) => {
        const bits = [...group.padEnd(4, "A")].reduce((sum, letter) => sum * 64 + letters.indexOf(letter), 0);
        return String.fromCharCode(bits >> 16, (bits >> 8) & 255, bits & 255).slice(0, group.length - 1);
      });
  // The same page must give the same rows on every run.
  delete window.Date;
  delete Math.random;
  window.__unrender = {
    begin() {
      written = [];
      known = Object.keys(window);
    },
    end() {
      if (written.length > 0) return written.join("");
      const names = Object.keys(window).filter((name) => !known.includes(name));
      const literals = names.map((name) => `${JSON.stringify(name)}=${JSON.stringify(window[name])};`);
      return `<body><script>${literals.join("").replaceAll("<", "\\u003c")}</script>`;
    },
  };
})(globalThis);
