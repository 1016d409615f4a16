import type { KeyState, Mode, NoSandbox, Preset, Provider, Status, Tokens } from "../protocol";
import { compact, counted, number } from "./format";

export const screens = {
  close: "Close",
  cancel: "Cancel",
  details: "Details",
  loading: "Loading…",
  provider: { anthropic: "Anthropic", openrouter: "OpenRouter", openai: "Other server" } satisfies Record<
    Provider,
    string
  >,
  providerInSentence: {
    anthropic: "Anthropic",
    openrouter: "OpenRouter",
    openai: "the model server",
  } satisfies Record<Provider, string>,

  remedy: {
    retry: "Try again",
    settings: "Open Settings",
    models: "Choose a model",
    folder: "Choose a folder…",
    fresh: "New conversation",
    credit: "Add credit",
    aside: "Start a new history",
  },
  fatalTitle: "Kalfa can’t start",

  welcome: {
    title: "Welcome to Kalfa",
    lead: "Kalfa works in one folder on your computer, with an AI model that you choose. Connect one to begin.",
    readingKeys: "Looking for your saved key…",
  },

  connect: {
    providers: "Provider",
    about: {
      anthropic: "Claude models, paid by use.",
      openrouter: "Hundreds of models with one key, paid by use.",
      openai: "OpenAI, or any server that speaks its language, such as one on this computer.",
    } satisfies Record<Provider, string>,
    key: "Key",
    keyOptional: "A server on this computer needs no key.",
    getKey: "Where do I get one?",
    server: "Server address",
    submit: "Connect",
    checking: "Checking…",
    untilQuit: "Use until I quit",
    unlock: "Unlock the keyring",
    safe: "It stays in this computer’s keyring, and goes only to its provider.",
    disconnect: "Remove",
    change: "Change…",
    add: "Connect…",
    state: {
      unknown: "Checking the keyring…",
      stored: "Key saved in the keyring",
      absent: "Not connected",
      locked: "The keyring is locked",
      unavailable: "No keyring on this computer",
      until_quit: "Key kept until you quit",
      environment: "Key set by the environment",
      not_needed: "Connected without a key",
    } satisfies Record<KeyState, string>,
  },

  settings: { title: "Settings", providers: "Model providers" },

  folder: {
    dialogTitle: "Choose a folder",
    choose: "Choose a folder…",
    none: "No folder",
    menu: "Folder",
    recent: "Recent folders",
    forget: (name: string): string => `Remove ${name} from this list`,
    emptyTitle: "Where should Kalfa work?",
    emptyLead: "Pick the folder that holds your work, or an empty one for something new.",
  },

  conversations: {
    label: "Conversations",
    fresh: "New task",
    none: "Your tasks in this folder will be listed here.",
    more: "Show older",
    working: "Working",
    waiting: "Waiting for you",
  },

  status: {
    done: "Done",
    failed: "Failed",
    step_limit: "Paused",
    stuck: "Paused",
    stopped: "Stopped",
    interrupted: "Interrupted",
  } satisfies Record<Status, string>,

  task: {
    emptyTitle: (folder: string): string => `What should Kalfa do in ${folder}?`,
    emptyLead: "Say it in your own words. Kalfa can read, write and run things in this folder while you watch.",
    label: "Task",
    placeholder: "Describe a task…",
    placeholderNext: "Ask for a change, or give the next task…",
    placeholderRunning: "Write the next task while this one runs…",
    send: "Start",
    stop: "Stop",
    continue: "Continue",
    earlier: "Show earlier messages",
    latest: "Jump to the latest",
    working: "Working…",
    thinking: "Thinking…",
    thought: "Thinking",
    cut: "This reply was too long and was cut off. None of its steps ran.",
    retrying: (seconds: number, attempt: number, attempts: number): string =>
      `Trying again ${seconds > 0 ? `in ${seconds} s` : "now"} (attempt ${attempt} of ${attempts})`,
    ended: {
      step_limit: ["Paused at the step limit", "The task has taken many steps, and isn’t finished yet."],
      stuck: ["Paused: the model is getting nowhere", "Let it try again, or tell it what to do differently."],
      stopped: ["You stopped this task", ""],
      interrupted: ["This task was interrupted", "Kalfa was closed while it ran. No step will run twice."],
      failed: ["This task couldn’t finish", ""],
    } satisfies Record<Exclude<Status, "done">, [string, string]>,
    steps: (count: number): string => counted(count, "step"),
  },

  spend: {
    task: "This task",
    conversation: "Conversation",
    unknown: "Price unknown",
    tokens: (count: number): string => `${compact(count)} ${count === 1 ? "token" : "tokens"}`,
    breakdown: (tokens: Tokens): string =>
      `Tokens: ${number(tokens.input)} sent, ${number(tokens.cache_read)} read from the cache, ` +
      `${number(tokens.cache_write)} written to it, ${number(tokens.output)} received`,
  },

  mode: {
    menu: "Mode",
    name: { auto: "Works on its own", ask: "Ask first", "read-only": "Look only" } satisfies Record<Mode, string>,
    about: {
      auto: "Changes files in this folder without asking",
      ask: "Asks before each change and command",
      "read-only": "Reads and answers, and changes nothing",
    } satisfies Record<Mode, string>,
    nextTask: "A change applies from the next task.",
  },

  model: {
    menu: "Model",
    none: "Choose a model",
    preset: { quick: "Quick", balanced: "Balanced", best: "Best" } satisfies Record<Preset, string>,
    all: "All models…",
    title: "Choose a model",
    search: "Search, or type a model’s id",
    useTyped: (id: string): string => `Use “${id}”`,
    price: (input: string, output: string): string => `${input} in · ${output} out`,
    priceNote: "Prices are for a million tokens, about 700,000 words.",
    noMatch: "No listed model matches.",
  },

  files: {
    tab: "Files",
    panel: "Side panel",
    toggle: "Show or hide the side panel",
    empty: "This folder is empty.",
    emptyInside: "Empty",
    omitted: (count: number): string => `${number(count)} more not shown`,
    back: "Back to the files",
    partial: "Only the start of this file is shown.",
    emptyFile: "This file is empty.",
    noViewer: "Kalfa can’t show this kind of file.",
    unavailable: "The folder is not available.",
  },

  protection: {
    checking: "Checking the sandbox…",
    sandboxed: "Stays in this folder · No internet",
    unsandboxed: "Commands are not sandboxed",
    askEach: "Kalfa will ask you before every command.",
    cause: {
      not_installed: "The sandbox program, bubblewrap, isn’t installed.",
      blocked: "This computer blocks Kalfa’s sandbox.",
      unsupported_system: "Kalfa has no sandbox for this system.",
    } satisfies Record<NoSandbox, string>,
  },

  link: { title: "Open this link?", lead: "It opens outside Kalfa, and leads to:", open: "Open link" },
};
