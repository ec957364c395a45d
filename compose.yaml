# First run: docs/server.md, "With Docker".
x-sensorsift: &sensorsift
  build: .
  volumes: [dashboard:/data]
  depends_on:
    database: { condition: service_healthy }
  restart: unless-stopped

x-store: &store
  SENSORSIFT_DB: postgresql://sensorsift@database/sensorsift
  PGPASSWORD: ${DATABASE_PASSWORD}

services:
  database:
    image: timescale/timescaledb:2.19.3-pg17
    environment:
      POSTGRES_USER: sensorsift
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?Put DATABASE_PASSWORD=... in a file named .env}
      TIMESCALEDB_TELEMETRY: "off"
    healthcheck:
      # Over TCP, since the first start runs a passing server that answers on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sensorsift]
      interval: 5s
      retries: 30
    volumes: [database:/var/lib/postgresql/data]
    restart: unless-stopped

  dashboard:
    <<: *sensorsift
    environment:
      <<: *store
      SENSORSIFT_PUBLIC_URL: ${PUBLIC_URL:-}
    ports: ["${LISTEN:-127.0.0.1}:8050:8050"]

  watcher:
    <<: *sensorsift
    command: [watch, --folder, /drop]
    environment:
      <<: *store
      SENSORSIFT_MQTT: ${MQTT:-}
      SENSORSIFT_TOPIC: ${MQTT_TOPIC:-}
      SENSORSIFT_MQTT_PASSWORD: ${MQTT_PASSWORD:-}
      SENSORSIFT_WEBHOOK: ${WEBHOOK:-}
    volumes: [dashboard:/data, "${DROP_FOLDER:-drop}:/drop"]
    healthcheck: { disable: true }

  # The cluster has no published port, since it runs whatever it is sent.
  scheduler:
    <<: *sensorsift
    profiles: [cluster]
    entrypoint: [dask, scheduler, --no-dashboard]
    healthcheck: { disable: true }

  worker:
    <<: *sensorsift
    profiles: [cluster]
    entrypoint: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --no-dashboard]
    environment: *store
    deploy: { replicas: 2 }
    healthcheck: { disable: true }

volumes:
  database:
  dashboard:
  drop:
