// The command line that gives the same result as a request.

import type { Request } from "./protocol.ts";

/** A word as the shell must be given it. */
export function quoted(word: string, isWindows: boolean): string {
  if (/^[\w./:=+-]+$/.test(word) && !/^-.*[.:]/.test(word)) return word;
  // In double quotes, these mean the same to a POSIX shell, PowerShell and cmd.
  if (/^([\p{L}\p{N} _./:=+,*()[\]°²³-]|(?<=\d)%(?=,|$))*$/u.test(word)) return `"${word}"`;
  // PowerShell takes typographic quotes for plain ones.
  return `'${isWindows ? word.replace(/['‘’‚‛]/g, "$&$&") : word.replaceAll("'", "'\\''")}'`;
}

export function command(name: string, { fields, files }: Request): string {
  const entries = [
    ...Object.entries(files).map(([key, file]): [string, string] => [key, file.name]),
    ...Object.entries(fields),
  ];
  const words = entries.flatMap(([key, value]): string[] => {
    const option = `--${key.replaceAll("_", "-")}`;
    // On its own, a value that starts with a dash could be taken for an option.
    return value === true ? [option] : value.startsWith("-") ? [`${option}=${value}`] : [option, value];
  });
  const isWindows = navigator.userAgent.includes("Windows");
  return ["cahr", name, ...words].map((word) => quoted(word, isWindows)).join(" ");
}
