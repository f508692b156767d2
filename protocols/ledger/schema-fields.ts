import { z } from "zod";

type DeepReadonly<T> = T extends object ? { readonly [K in keyof T]: DeepReadonly<T[K]> } : T;

/** The type of what a schema describes, readonly throughout. */
export type Infer<S extends z.ZodType> = DeepReadonly<z.infer<S>>;

/** A `Handle`. Its member may have left the roster. */
export const handleField = z.string();

/** An `Instant`. */
export const instantField = z.number();
