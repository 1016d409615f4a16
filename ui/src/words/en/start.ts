export const start = {
  progress: "Getting started",
  steps: ["Connect", "Choose a folder", "Pick a task"],
  sample: "Try a sample folder",
  suggestions: "Suggested tasks",
  suggestion: {
    documents: "Make a spreadsheet of the documents here, with their dates and any amounts",
    tables: "Look through the tables here and tell me what stands out",
    pictures: "Give the pictures here names that say what they show",
    site: "Check this website for broken links and spelling mistakes",
    code: "Explain what this project does, and try to run it",
    clutter: "Sort the loose files here into folders",
    overview: "Tell me what is in this folder, and change nothing",
    page: "Make a simple web page for a neighbourhood bakery",
    budget: "Make a spreadsheet for a monthly household budget",
    plan: "Write a one-week dinner plan with a shopping list, as a Word file",
  },
};
