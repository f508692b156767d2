import { type ZodType, z } from "zod";

/** The kinds of input that several operations take. A query gives every value as text, so each reads that too. */

export const wholeNumber = (least: number, most: number) => z.coerce.number<number>().int().min(least).max(most);

/** A `limit`. One past `most` gets a page of `most`, since the answer says how to go on. */
export const pageSize = (most: number, least = 1) =>
  z.coerce
    .number<number>()
    .min(least)
    .overwrite((limit) => Math.min(limit, most))
    .int()
    .describe(`At most ${most} are given.`);

/** A list, which may also come as one string with commas, as people and models often give it. */
export const commaList = <Item extends ZodType>(item: Item, most?: number) =>
  z.preprocess(
    (given: readonly string[] | string) =>
      typeof given === "string" ? given.split(",").filter((each) => each.trim()) : given,
    most === undefined ? z.array(item) : z.array(item).max(most),
  );

export const booleanField = z.union([z.boolean(), z.stringbool()], { error: "give true or false" });

/** A handle, room, thread or other name. */
export const nameField = z
  .string()
  .trim()
  .min(1)
  .max(256)
  .refine((text) => !/\p{Cc}/u.test(text), "must not hold control characters");

/** An id of one series, such as T1 for `T`, in either letter case. */
export function idField(series: string): z.ZodString {
  return z
    .string()
    .trim()
    .toUpperCase()
    .regex(new RegExp(`^${series}\\d{1,10}$`), `give an id such as ${series}1`);
}

export const arrayOf = <Item extends ZodType>(item: Item): z.ZodReadonly<z.ZodArray<Item>> => z.array(item).readonly();

export const stringList = arrayOf(z.string());

export const timeField = z.iso.datetime();

const NEXT_PAGE = "Pass it as `after` for the next page. Null on the last one.";
export const cursorField = z.string().nullable().describe(NEXT_PAGE);
export const numericCursorField = z.int().nullable().describe(NEXT_PAGE);

export const waitField = (what: string) =>
  z.coerce
    .number<number>()
    .min(0)
    .overwrite((seconds) => Math.min(seconds, 60))
    .default(0)
    .describe(`Seconds to wait for ${what}, if there is none. More than 60 is 60.`);
