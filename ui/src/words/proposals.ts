import type { Proposal, Proposed } from "../protocol";

export type ProposedKind = keyof Proposal;

const GRAVEST_FIRST: ProposedKind[] = ["deleted", "changed", "renamed", "moved", "created"];

/** Those that it has any of. */
export function kindsIn(proposal: Proposal | null): [ProposedKind, Proposed][] {
  if (!proposal) return [];
  return GRAVEST_FIRST.filter((kind) => proposal[kind].count > 0).map((kind) => [kind, proposal[kind]]);
}

/** The name that a sentence can use in place of "1 file". */
export function onlyName({ count, first: [file] }: Proposed): string | null {
  return count === 1 && file ? (file.from ?? file.path) : null;
}
