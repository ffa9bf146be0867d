global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: earwitness
    authorization: {credentials_file: /run/secrets/metrics-token}
    static_configs:
      - targets: ["earwitness:4242"]
