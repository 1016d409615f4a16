export const everyday = {
  copy: "Copy",
  copied: "Copied",
  offline: "This computer seems to be offline. Kalfa needs the internet to reach the model.",
  transcript: "Conversation",

  manage: {
    menu: "This conversation",
    rename: "Rename…",
    renameTitle: "Rename this conversation",
    name: "Name",
    save: "Save",
    markdown: "Export as Markdown…",
    json: "Export as JSON…",
    exportTitle: "Export conversation",
    you: "You",
    delete: "Delete…",
    deleteTitle: "Delete this conversation?",
    deleteLead:
      "It is gone for good, and its tasks can no longer be undone. The files in your folder stay as they are.",
    deleteConfirm: "Delete",
  },

  quit: {
    title: "Quit while Kalfa is working?",
    lead: "Running tasks and commands stop. You can continue or undo a task later.",
    confirm: "Stop and quit",
    stay: "Keep working",
  },

  look: {
    title: "Appearance",
    language: "Language",
    theme: "Theme",
    languages: { system: "Automatic", en: "English", tr: "Türkçe" },
    themes: { system: "Automatic", light: "Light", dark: "Dark" },
  },

  about: {
    lead: "Kalfa contacts only the provider that you chose, and the sites, tools and updates that you allow.",
    diagnostics: "Diagnostics",
    note: "For a problem report. A saved report adds Kalfa’s log. Neither holds a key, file, path or message.",
    copy: "Copy diagnostics",
    save: "Save a report…",
    saveTitle: "Save a report",
    saved: "Saved.",
  },
};
