// A redirect inherits the fragment of the request, so a key in this address survives signing in.

import { find } from "./dom.js";

find("#sign-in", HTMLFormElement).action += location.hash;
