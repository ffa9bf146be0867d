# One node, with Prometheus and Grafana. Ports are published on loopback only, except LiveKit's.
name: earwitness

services:
  earwitness:
    build: {context: .., dockerfile: deploy/Dockerfile}
    image: earwitness
    command: [serve, --listen, "0.0.0.0:4242", --contract, /etc/earwitness/contract.yaml]
    env_file: .env
    ports: ["127.0.0.1:4242:4242"]
    extra_hosts: ["host.docker.internal:host-gateway"]
    volumes:
      - earwitness:/var/lib/earwitness
      - ${CONTRACT:-../examples/booking.yaml}:/etc/earwitness/contract.yaml:ro
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Calls in progress finish first, and a contract allows 10 minutes unless it says otherwise.
    stop_grace_period: 11m
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    secrets: [metrics-token]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/latency.json
    volumes:
      - ./grafana/datasources.yml:/etc/grafana/provisioning/datasources/earwitness.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/earwitness.yml:ro
      - ./grafana/latency.json:/etc/grafana/dashboards/latency.json:ro
      - grafana:/var/lib/grafana
    restart: unless-stopped

  # SIP and RTP name their addresses inside their packets, so LiveKit runs on the host's own network.
  livekit:
    profiles: [livekit]
    image: livekit/livekit-server
    network_mode: host
    environment:
      LIVEKIT_CONFIG: |
        port: 7880
        keys: {"${LIVEKIT_API_KEY:-}": "${LIVEKIT_API_SECRET:-}"}
        redis: {address: "127.0.0.1:6379"}
        rtc: {udp_port: 7882, tcp_port: 0, use_external_ip: false}
        webhook: {api_key: "${LIVEKIT_API_KEY:-}", urls: ["http://127.0.0.1:4242/livekit/webhook"]}
    depends_on: [redis]
    restart: unless-stopped

  livekit-sip:
    profiles: [livekit]
    image: livekit/sip
    network_mode: host
    environment:
      SIP_CONFIG_BODY: |
        api_key: "${LIVEKIT_API_KEY:-}"
        api_secret: "${LIVEKIT_API_SECRET:-}"
        ws_url: ws://127.0.0.1:7880
        redis: {address: "127.0.0.1:6379"}
        sip_port: 5060
        rtp_port: 10000-20000
        use_external_ip: true
    depends_on: [livekit]
    restart: unless-stopped

  redis:
    profiles: [livekit]
    image: redis:7-alpine
    # It holds LiveKit's trunks and dispatch rules.
    command: [redis-server, --appendonly, "yes"]
    ports: ["127.0.0.1:6379:6379"]
    # Not on the others' network, as it has no password.
    networks: [redis]
    volumes: ["redis:/data"]
    restart: unless-stopped

networks:
  redis:

secrets:
  metrics-token: {environment: METRICS_TOKEN}

volumes:
  earwitness:
  grafana:
  prometheus:
  redis:
