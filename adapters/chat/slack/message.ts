/** A Block Kit block, element or text object. Slack adds kinds often, so they are read by shape. */
export interface BlockNode {
  readonly type?: string;
  readonly text?: string | BlockNode;
  readonly elements?: readonly BlockNode[];
  readonly fields?: readonly BlockNode[];
  /** A table's rows are lists of cells, and a layout's are nodes with `items`. */
  readonly rows?: readonly (readonly (BlockNode | null)[] | BlockNode)[];
  readonly items?: readonly { readonly block?: BlockNode }[];
  readonly title?: BlockNode;
  readonly rich_text_title?: BlockNode;
  readonly subtitle?: BlockNode;
  readonly body?: BlockNode;
  readonly child_blocks?: readonly BlockNode[];
  readonly style?: string | Readonly<Partial<Record<"bold" | "italic" | "strike" | "code", boolean>>>;
  readonly indent?: number;
  readonly offset?: number;
  readonly border?: number;
  readonly language?: string;
  readonly url?: string;
  readonly user_id?: string;
  readonly channel_id?: string;
  readonly usergroup_id?: string;
  readonly range?: string;
  readonly name?: string;
  readonly fallback?: string;
}

export interface Attachment {
  readonly pretext?: string;
  readonly title?: string;
  readonly text?: string;
  readonly fallback?: string;
  readonly fields?: readonly { readonly title?: string; readonly value?: string }[];
  readonly blocks?: readonly BlockNode[];
  readonly is_share?: boolean;
  readonly is_msg_unfurl?: boolean;
  readonly is_app_unfurl?: boolean;
  readonly from_url?: string;
  readonly original_url?: string;
}

export interface SlackFile {
  readonly id?: string;
  readonly name?: string;
  readonly title?: string;
  readonly mimetype?: string;
  readonly size?: number;
  readonly mode?: string;
  readonly is_external?: boolean;
  readonly url_private?: string;
  readonly url_private_download?: string;
}

/** A message, as both events and history give it. */
export interface SlackMessage {
  readonly ts: string;
  readonly subtype?: string;
  readonly user?: string;
  readonly bot_id?: string;
  /** Chosen by the sender for each message. */
  readonly username?: string;
  readonly bot_profile?: { readonly name?: string };
  readonly text?: string;
  readonly blocks?: readonly BlockNode[];
  readonly attachments?: readonly Attachment[];
  readonly files?: readonly SlackFile[];
  readonly thread_ts?: string | undefined;
  readonly reply_count?: number;
  readonly latest_reply?: string;
  readonly edited?: { readonly ts?: string };
  readonly streaming_state?: string;
  readonly metadata?: { readonly event_payload?: { readonly key?: unknown } };
}

export interface MessageEvent extends SlackMessage {
  readonly channel: string;
  readonly channel_type?: string;
  readonly event_ts?: string;
  readonly message?: SlackMessage;
  readonly previous_message?: SlackMessage;
}
