import {
  type DashboardAddress,
  formatAddress,
  parseAddress,
  RETURN_ADDRESS_KEY,
} from "../../protocols/core/dashboard-address.ts";
import { HOUR } from "../../protocols/time/duration.ts";
import { inspectedId } from "./components.tsx";
import { Observable, useObservable } from "./observable.ts";

/** Keeps the address for the next sign-in, which may happen in another tab. */
export function rememberAddress(): void {
  localStorage.setItem(RETURN_ADDRESS_KEY, JSON.stringify([Date.now(), location.hash]));
}

function restoreAddress(): void {
  try {
    const [at = 0, fragment = ""] = JSON.parse(localStorage.getItem(RETURN_ADDRESS_KEY) ?? "[]");
    localStorage.removeItem(RETURN_ADDRESS_KEY);
    if (!location.hash && Date.now() - at < HOUR && fragment.startsWith("#/")) history.replaceState(null, "", fragment);
  } catch {
    // Storage is switched off, so the first screen is shown.
  }
}

restoreAddress();
const address = new Observable(parseAddress(location.hash));

function readAddress(): void {
  address.set(parseAddress(location.hash));
  inspectedId.set(address.value.params.open || undefined);
}

/** Changes some of the address's parameters. Only after a `pushState` does the browser's Back button undo that. */
export function setParams(
  params: DashboardAddress["params"],
  how: "pushState" | "replaceState" = "replaceState",
): void {
  history[how](null, "", formatAddress({ ...address.value, params: { ...address.value.params, ...params } }));
  readAddress();
}

readAddress();
addEventListener("hashchange", readAddress);
inspectedId.subscribe(() => {
  if (inspectedId.value !== (address.value.params.open || undefined))
    setParams({ open: inspectedId.value }, "pushState");
});

export const useAddress = (): DashboardAddress => useObservable(address);

/** As `useState`, for a filter that is kept in the address. It is empty where the address lacks it. */
export function useParam(name: string): [value: string, set: (value: string) => void] {
  return [useAddress().params[name] ?? "", (value) => setParams({ [name]: value })];
}
