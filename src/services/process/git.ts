/**
 * Running git where nobody has approved it. A repository's configuration is only a file that any step may have written,
 * so every way in which it could have git start a program of its choosing is shut here.
 */

/** Runs git with these arguments, and returns what it printed. */
export type Git = (...args: string[]) => Promise<string>;

export const GIT_OPTIONS = ["--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"];

/** A partial clone fetches missing objects, through a command that its configuration names. */
export const NO_FETCH = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" };

/** Git has no switch for filters, so each one that is configured is emptied by name. */
export async function withoutFilters(git: Git): Promise<string[]> {
  const keys = (await git("config", "--list", "--name-only", "-z")).split("\0");
  const names = new Set(keys.flatMap((key) => /^filter\.(.*)\.[^.]+$/s.exec(key)?.[1] ?? []));
  return [...names].flatMap((name) => {
    if (!/^[\w.-]+$/.test(name)) {
      throw new Error(`Baton cannot switch off git's filter ${JSON.stringify(name)}. Give it a plain name.`);
    }
    return ["clean=", "smudge=", "process=", "required=false"].flatMap((off) => ["-c", `filter.${name}.${off}`]);
  });
}
