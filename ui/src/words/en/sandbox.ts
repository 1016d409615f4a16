import type { NoSandbox, SandboxKind } from "../../protocol";

export const sandbox = {
  title: "Where commands run",
  checking: "Checking the sandbox…",
  working: {
    native: "Stays in this folder · Internet only if you allow",
    container: "Stays in this folder · In a container, without internet",
    reduced: "Reduced protection · No internet",
  } satisfies Record<SandboxKind, string>,
  unsandboxed: "Commands are not sandboxed",
  askEach: "Kalfa will ask you before every command.",
  cause: {
    not_installed: "The sandbox program, bubblewrap, isn’t installed.",
    blocked: "This computer blocks Kalfa’s sandbox.",
    app_armor: "Ubuntu blocks Kalfa’s sandbox until an administrator allows it.",
    unsupported_system: "Kalfa has no sandbox of its own for this system. Docker or Podman can be one.",
    no_engine: "Neither Docker nor Podman is installed.",
    engine_failed: "Docker or Podman isn’t running, or can’t start the container.",
    no_image: "The container’s image hasn’t been downloaded yet.",
  } satisfies Record<NoSandbox, string>,
  name: {
    native: "Kalfa’s sandbox",
    container: "A container",
    reduced: "Reduced protection",
  } satisfies Record<SandboxKind, string>,
  about: {
    native: "Commands use this computer’s programs, and reach the internet only if you allow it.",
    container: "Needs Docker or Podman. Commands use only the image’s programs, and have no internet.",
    reduced:
      "Commands can’t read or write your other files, but they can see their names, change their permissions and dates, and damage a Git history in this folder. They have no internet and can’t run a server.",
  } satisfies Record<SandboxKind, string>,
  fixed: "The environment makes this choice.",
  image: "Image",
  allow: "Allow the sandbox…",
  allowed: "The sandbox is allowed. Close Kalfa and open it again to use it.",
  useEngine: (engine: string): string => `Use ${engine}`,
  download: "Download it",
  busy: "This can take a few minutes…",
  again: "Check again",
  others: "Other ways…",
};
