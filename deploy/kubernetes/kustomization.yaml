apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: earwitness

resources: [nodes.yaml, router.yaml, autoscale.yaml]

images:
  - {name: earwitness, newName: registry.example.com/earwitness, newTag: 0.2.0}

configMapGenerator:
  - name: earwitness-address
    literals: [HOST=calls.example.com]
  - name: earwitness-config
    files: [config.toml]
  - name: earwitness-router
    files: [Caddyfile]

replacements:
  - source: {kind: ConfigMap, name: earwitness-address, fieldPath: data.HOST}
    targets:
      - select: {kind: Ingress}
        fieldPaths: [spec.rules.0.host, spec.tls.0.hosts.0]
