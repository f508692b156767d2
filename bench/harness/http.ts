import { Agent, request } from "node:http";

export interface Answer {
  readonly status: number;
  readonly text: string;
}

export interface Call {
  readonly headers?: Readonly<Record<string, string>>;
  /** JSON. With one, the call is a POST by default. */
  readonly body?: string | Buffer | undefined;
  readonly method?: string | undefined;
}

// Idle sockets are dropped before a server's own five seconds are up, so that none is reused as it closes.
const agent = new Agent({ keepAlive: true, timeout: 3000 });

/** One request to a loopback port. `fetch` would take more of the processor than the server that it measures. */
export function call(port: number, path: string, options: Call = {}): Promise<Answer> {
  const { headers, body, method = body === undefined ? "GET" : "POST" } = options;
  const all = body === undefined ? headers : { "content-type": "application/json", ...headers };
  return new Promise((resolve, reject) => {
    request({ host: "127.0.0.1", port, path, method, agent, headers: all }, (response) => {
      let text = "";
      response
        .setEncoding("utf8")
        .on("data", (chunk) => {
          text += chunk;
        })
        .on("end", () => resolve({ status: response.statusCode ?? 0, text }))
        .on("error", reject);
    })
      .on("error", reject)
      .end(body);
  });
}
