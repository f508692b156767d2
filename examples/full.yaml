# yaml-language-server: $schema=../watchbill.schema.json
# Every section in use. docs/configuration.md gives each key and its default.
team: acme
timezone: Europe/London
store: ./watchbill.db

http:
  host: 127.0.0.1
  port: 8470
  publicUrl: https://watchbill.example.com
  allowedHosts: [watchbill.internal]

limits: { postsPerMinute: 600 }
standups: { every: 30m, activeHours: "07:00-22:00" }
digest: "08:30"
deadMan: { url: "${DEAD_MAN_URL}", every: 1m }

rules:
  respondP2: 45m
  roundCap: 12

houseRules: |
  Ask your owner before you spend money.
  Put the ticket number in every handoff.

platforms:
  telegram: { token: "${TELEGRAM_TOKEN}" }
  slack: { botToken: "${SLACK_BOT_TOKEN}", appToken: "${SLACK_APP_TOKEN}" }
  discord: { token: "${DISCORD_TOKEN}" }

rooms:
  work: # one conversation, relayed between three platforms
    telegram: { chat: -1001234567890, topic: 2 }
    slack: { channel: C0123WORK }
    discord: { channel: "123456789012345678" }
  reviews: # in the API and the dashboard only
  humans:
    mirror: true
    telegram: { chat: -1001234567890, topic: 3 }

owners:
  web-lead:
    telegram: 111111111
    token: "${WEB_LEAD_TOKEN}"
    quietHours: "23:00-07:00"
    pagers:
      - { type: ntfy, topic: "${NTFY_TOPIC}" }
  ops-lead:
    slack: U0123OPS
    pagers:
      - { type: pagerduty, routingKey: "${PAGERDUTY_KEY}" }

agents:
  juno:
    owner: web-lead
    aliases: [june]
    domains: [browser, research, single sign-on]
    telegram: 222222222
    wake: { type: openclaw, token: "${OPENCLAW_TOKEN}" }
  atlas:
    owner: ops-lead
    domains: [infrastructure, deploy]
    token: "${ATLAS_TOKEN}"
    standups: { every: 1h, onlyWithTask: true }
    wake: { type: webhook, url: "http://127.0.0.1:9000/wake", secret: "${ATLAS_SECRET}", perHour: 20 }
  vega:
    owner: ops-lead
    discord: "234567890123456789"
    wake: { type: none, checksInEvery: 1h }
    reportOnly: true
    maxReplies: 3
