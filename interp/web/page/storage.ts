// The browser's storage, which may be full or forbidden. Each copy of the site on a host has keys of its own.

const PREFIX = `doppio:${new URL(".", location.href).pathname}:`;

type Scope = "localStorage" | "sessionStorage";

export function recall(key: string, scope: Scope = "localStorage"): string | null {
  try {
    return window[scope].getItem(PREFIX + key);
  } catch {
    return null;
  }
}

// Null removes it. False if the browser refuses.
export function remember(key: string, value: string | null, scope: Scope = "localStorage"): boolean {
  try {
    if (value === null) window[scope].removeItem(PREFIX + key);
    else window[scope].setItem(PREFIX + key, value);
    return true;
  } catch {
    return false;
  }
}

export function storedKeys(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
  } catch {
    return [];
  }
}

export function onChangeInOtherTab(hear: (key: string) => void): void {
  addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && hear(key.slice(PREFIX.length)));
}
