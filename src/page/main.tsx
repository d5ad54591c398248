import { render } from "preact";
import { App } from "./shell/app.js";
import { signInFromAddress } from "./shell/sign-in.js";
import { keepPolling } from "./state/activity.js";

await signInFromAddress();
keepPolling();
render(<App />, document.getElementById("app") as HTMLElement);
