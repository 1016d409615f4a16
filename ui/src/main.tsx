import { render } from "preact";
import { App } from "./App";
import { connect } from "./store/updates";
import "./styles/index.css";

void connect();
render(<App />, document.body);
