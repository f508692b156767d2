import { render } from "preact";
import { App } from "./app.tsx";
import { keepPageStill } from "./keep-still.ts";
import { guardPresses } from "./presses.ts";
import "./styles/base.css";
import "./styles/details.css";
import "./styles/frame.css";
import "./styles/outcomes.css";
import "./styles/panels.css";
import "./styles/past.css";
import "./styles/reading.css";

guardPresses();
keepPageStill();
render(<App />, document.getElementById("app") as HTMLElement);
