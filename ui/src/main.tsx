import { render } from "preact";
import { App } from "./App";
import { reportPaint } from "./shell";
import { show } from "./store/app";
import { ignoreRepeatedClicks } from "./store/focus";
import { followNewVersions } from "./store/newVersion";
import { followShortcuts } from "./store/shortcuts";
import { connect } from "./store/updates";
import "./styles/index.css";
import { LOCALE } from "./words/format";

void connect().then(followNewVersions);
followShortcuts();
ignoreRepeatedClicks();
document.documentElement.lang = LOCALE;
if (new URLSearchParams(location.search).has("settings")) show({ type: "settings", part: "general" });
render(<App />, document.body);

// A hidden page gets no frames, through no fault of the graphics.
const excuse = (): void => void (document.hidden && reportPaint());
document.addEventListener("visibilitychange", excuse, { once: true });
setTimeout(excuse, 3000);
requestAnimationFrame(() => requestAnimationFrame(reportPaint));
