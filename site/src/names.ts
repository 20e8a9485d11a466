// Shortens the names of C++ and Rust functions, which with their template arguments can fill a screen.

const longestWhole = 60;

// An operator's brackets, and an arrow's, are matched first so that they count as no bracket.
const angles = /operator(?:<=>|<<=?|>>=?|->|[<>]=?)|->|[<>]/g;
const parentheses = /operator\(\)|[()]/g;

/** Puts "…" for what is inside the brackets that follow a name. Others stay, as in Rust's `<T as Drop>::drop`. */
function fold(text: string, brackets: RegExp, [open, close]: string): string {
  let [folded, copied, depth] = ["", 0, 0];
  for (const { 0: bracket, index } of text.matchAll(brackets)) {
    if (bracket === open && (depth > 0 || /(\w|[<>=)\]]|operator\S+ )$/.test(text.slice(Math.max(0, index - 12), index)))) {
      if (depth++ === 0) [folded, copied] = [folded + text.slice(copied, index + 1), index + 1];
    } else if (bracket === close && depth > 0 && --depth === 0 && index > copied) {
      [folded, copied] = [`${folded}…`, index];
    }
  }
  return folded + text.slice(copied);
}

/** Only a function template's name starts with its return type. */
const returnType = /^.*? (?<!operator\S* )(?=(?:\(anonymous namespace\)|operator\(\)|[^ ()])+<…>\()/;

/** Drops the template arguments and return type of a long name, and then if need be its parameters. */
export function brief(name: string): string {
  if (name.length <= longestWhole) return name;
  const plain = fold(name, angles, "<>").replace(returnType, "");
  return plain.length <= longestWhole ? plain : fold(plain, parentheses, "()");
}

/** Shortens the code between backquotes in one of Tenon's reasons, and drops the backquotes. */
export const briefReason = (reason: string) => reason.replace(/`([^`]*)`/g, (_, code: string) => brief(code));
