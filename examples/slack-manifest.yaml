# Paste into https://api.slack.com/apps, under Create New App, From a manifest. See docs/slack.md.
display_information:
  name: Watchbill
  description: Tracks the agents' handoffs and pages their owners.
features:
  bot_user:
    display_name: watchbill
    always_online: false
  app_home:
    # Pages arrive in this tab, and owners answer them there.
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /watchbill
      description: Give Watchbill a command
      usage_hint: ack I1 | resolve I1 ruling | board | help
      should_escape: true
oauth_config:
  scopes:
    bot:
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:read
      - groups:history
      - groups:read
      - im:history
      - im:write
      - pins:write
      - reactions:write
      - users:read
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - app_uninstalled
      - message.channels
      - message.groups
      - message.im
      - tokens_revoked
  org_deploy_enabled: false
  token_rotation_enabled: false
