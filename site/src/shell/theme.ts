// The theme is the system's until the user chooses the other.

const root = document.documentElement;

function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {
    // Where storage is forbidden, the choice lasts until the page is closed.
  }
}

withStorage((storage) => (root.style.colorScheme = storage.getItem("tenon-theme") ?? ""));

export function toggleTheme(): void {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  root.style.colorScheme = root.style.colorScheme === other ? "" : other;
  withStorage((storage) => storage.setItem("tenon-theme", root.style.colorScheme));
}
