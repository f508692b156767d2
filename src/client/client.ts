import type { Input, Output } from "../operations/catalogue.ts";
import { OPERATION_NAMES, type OperationName } from "../operations/routes.ts";
import { type ClientOptions, createHttpCaller } from "./http-client.ts";

type Method<Name extends OperationName> =
  Record<string, never> extends Input<Name>
    ? (input?: Input<Name>, signal?: AbortSignal) => Promise<Output<Name>>
    : (input: Input<Name>, signal?: AbortSignal) => Promise<Output<Name>>;

/** A method for each operation of the API. Each rejects with a `WatchbillError`, and none retries. */
export type Client = { readonly [Name in OperationName]: Method<Name> };

export function createClient(options: ClientOptions = {}): Client {
  const call = createHttpCaller(options);
  const methods = OPERATION_NAMES.map((name) => [
    name,
    (input = {}, signal?: AbortSignal) => call(name, input, signal),
  ]);
  return Object.fromEntries(methods);
}
