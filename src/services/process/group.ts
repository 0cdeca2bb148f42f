/**
 * Ends all that a step started. A stored pid proves nothing, since pids are reused. A process is signalled only when
 * it carries the step's mark, is the very leader that was recorded, or is kin to such a process.
 */

import { setTimeout as pause } from "node:timers/promises";
import { tried } from "../../base/errors.ts";
import type { ProcessGroup } from "../../machine/state.ts";
import { birthOf, listProcesses, type ProcessRow } from "./table.ts";

// Real time, because processes do not die by the injected clock.
const GRACE_MS = 1000;
const KILL_WAIT_MS = 5000;
const POLL_MS = 20;

/** The group of a live leader that was started with `token` in MARK_VARIABLE. */
export function groupOf(pid: number, token: string): ProcessGroup {
  return { pid, mark: `${token}@${birthOf(pid)}` };
}

/** Safe at any later time, from any process. Resolves when nothing that can be killed is left. */
export function endGroup(group: ProcessGroup): Promise<void> {
  return end(group, new Set(), GRACE_MS);
}

/** Whether anything of it still runs on this machine. */
export const isAlive = async (group: ProcessGroup) => (await members(group, new Set())).length > 0;

/** For the leader's own parent, which knows that the pid is still the step's. */
export function endOwnGroup(group: ProcessGroup, { graceful }: { graceful: boolean }): Promise<void> {
  return end(group, new Set([group.pid]), graceful ? GRACE_MS : 0);
}

async function end(group: ProcessGroup, families: Set<number>, graceMs: number): Promise<void> {
  const asked = new Set<number>();
  let killAt: number | undefined;
  // Each round looks afresh, which catches what was forked during the last one.
  for (let left = await members(group, families); left.length > 0; left = await members(group, families)) {
    killAt ??= performance.now() + graceMs;
    const overdue = performance.now() - killAt;
    for (const { pid } of left) {
      // This fails for one that has just ended, or is not ours to end.
      if (overdue >= 0 || !asked.has(pid)) tried(() => process.kill(pid, overdue >= 0 ? "SIGKILL" : "SIGTERM"));
      asked.add(pid);
    }
    // What outlasts SIGKILL is another user's or stuck in the kernel, and waiting will not help.
    if (overdue > KILL_WAIT_MS) return;
    await pause(POLL_MS);
  }
}

/** Adds to `families`, so that an unmarked process is still known once the one that vouched for it has gone. */
async function members(group: ProcessGroup, families: Set<number>): Promise<ProcessRow[]> {
  const [token, birth] = group.mark.split("@");
  if (!token) return [];
  const all = await listProcesses();
  // A step that restarted Baton has passed its mark on to us, and to whatever supervises us.
  const ownFamily = all.find(({ pid }) => pid === process.pid)?.family;
  const others = all.filter(({ family }) => family !== ownFamily);
  const found = new Map<number, ProcessRow>();
  for (let size = -1; size !== found.size; ) {
    size = found.size;
    for (const row of others) {
      const isLeader = row.pid === group.pid && row.birth !== "" && row.birth === birth;
      if (!(row.mark === token || isLeader || families.has(row.family) || found.has(row.parent))) continue;
      found.set(row.pid, row);
      families.add(row.family);
    }
  }
  return [...found.values()];
}
