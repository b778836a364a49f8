/** Requests from the page to the extension. */

import { Requests, ToPage } from "../src/bridge";

type Reply = Extract<ToPage, { kind: "reply" }>;

export type Ask = <Name extends keyof Requests>(name: Name, argument: Requests[Name][0]) => Promise<Requests[Name][1]>;

const editor = acquireVsCodeApi();
const waiting = new Map<number, (reply: Reply) => void>();
let lastSerial = 0;

export function announceReady(): void {
  editor.postMessage("ready");
}

/** Every request names its folder, so that a review never strays into another. */
export function askingIn(root: string): Ask {
  return async (name, argument) => {
    const serial = ++lastSerial;
    editor.postMessage({ serial, root, name, argument });
    const { result, error } = await new Promise<Reply>((resolve) => waiting.set(serial, resolve));
    if (error !== undefined) throw new Error(error);
    return result;
  };
}

export function settle(reply: Reply): void {
  waiting.get(reply.serial)?.(reply);
  waiting.delete(reply.serial);
}
