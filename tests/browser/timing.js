// What the benchmarks share: a page that notes when the user acts and when the result is drawn.

/** Gives the page `settled`, which waits for a selector to match while no job is left, and then for a frame. */
function install() {
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))));
  window.settled = async (selector, mayBeBusy) => {
    const isDone = () => document.querySelector(selector) && (mayBeBusy || !document.querySelector('[aria-busy="true"]'));
    await Promise.resolve();
    while (!isDone())
      await new Promise((resolve) =>
        new MutationObserver((_, observer) => resolve(observer.disconnect())).observe(document, {
          subtree: true,
          childList: true,
          attributes: true,
        }),
      );
    return painted();
  };
  window.firstView = window.settled(".picture .field", true);
  window.ready = window.settled(".picture .field");
  for (const type of ["keydown", "pointerdown", "wheel", "drop"])
    addEventListener(type, () => (window.started = performance.now()), true);
}

export async function newPage(browser) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, serviceWorkers: "block" });
  page.setDefaultTimeout(120_000);
  await page.addInitScript(install);
  return page;
}

/** Returns the milliseconds from an action's last key, click or drop to the frame in which a selector matches. */
export async function timeUntil(page, selector, action) {
  await action();
  // Unlike evaluate, this gives up in the end.
  const time = await page.waitForFunction(async (wanted) => (await window.settled(wanted)) - window.started, selector);
  return time.jsonValue();
}

/** Puts a file, or the one at a path, into the page, and returns the action that drops it. */
export async function holdFile(page, file) {
  const input = await page.evaluateHandle(() =>
    Object.assign(document.body.appendChild(document.createElement("input")), { type: "file", hidden: true }),
  );
  await input.setInputFiles(file);
  return () =>
    input.evaluate(({ files }) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(files[0]);
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    });
}
