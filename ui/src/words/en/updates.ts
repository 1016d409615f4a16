import type { UpdateFault, UpdateState } from "../../protocol";

const FAULTS: Record<UpdateFault, string> = {
  no_answer: "The update server could not be reached.",
  cut: "The update’s download broke off. Nothing was installed.",
  bad_signature: "The update isn’t signed by Kalfa’s makers, so it was not installed.",
  not_installed: "The update could not be installed.",
};

export const updates = {
  title: "Updates",
  question: "May Kalfa check for updates at each start and once a day?",
  yes: "Yes, check",
  no: "No",
  daily: "Check for updates at each start and once a day",
  check: "Check now",
  install: "Update and restart",
  state(state: UpdateState): string {
    switch (state.type) {
      case "unavailable":
        return "This copy of Kalfa was built without an update address, so it never checks.";
      case "unchecked":
        return "A check sends nothing about you or your files.";
      case "checking":
        return "Checking…";
      case "current":
        return "Kalfa is up to date.";
      case "downloading":
        return `Downloading Kalfa ${state.version}…`;
      case "ready":
        return `Kalfa ${state.version} is ready.`;
      case "waiting":
        return `Kalfa ${state.version} will be installed once nothing is running.`;
      case "installing":
        return `Installing Kalfa ${state.version}…`;
      case "failed":
        return FAULTS[state.fault];
    }
  },
};
