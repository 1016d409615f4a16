export const web = {
  question: "May Kalfa use the web for this folder?",
  reason:
    "Searches go to your model’s provider, and cost a few cents each. Sites see which of their pages Kalfa reads. You can take this back in Settings.",
  allow: "Allow for this folder",
  unknown:
    "Neither you, a search nor a page gave this address. An address can carry words from your files, so look at it first.",
  private: "This address is on this computer or your own network, such as a printer or a router.",
  query: "Search",
  address: "Address",
  sources: "Sources",
  searches: "Web searches",
  noSearch: "This model’s provider can’t search the web. Kalfa can still read a page whose address you give it.",
  listTitle: "Folders whose tasks may use the web",
  none: "None. Kalfa asks when a task first wants it.",
  revoke: "Take back",
};
