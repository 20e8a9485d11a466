import { execute, stop } from "./execute.js";

const [source, output] = document.querySelectorAll("textarea, pre");

async function show() {
  stop();
  output.replaceChildren();
  try {
    await execute(source.value, (text) => output.append(text));
  } catch (error) {
    if (error.name !== "AbortError") output.append(error.message);
  }
}

source.value = await (await fetch("roots.twig")).text();
source.addEventListener("input", show);
await show();
