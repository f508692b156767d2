import type { ChatSetup } from "../port.ts";

export interface GoogleTasksSettings {
  readonly clientId: string;
  readonly clientSecret: string;
  readonly refreshToken: string;
  readonly apiRoot?: string | undefined;
  readonly tokenUrl?: string | undefined;
  readonly pollSeconds?: number | undefined;
}

export interface GoogleTasksAddress {
  readonly list: string;
}

export type GoogleTasksSetup = ChatSetup<GoogleTasksSettings, GoogleTasksAddress>;

export type Members = GoogleTasksSetup["members"];
