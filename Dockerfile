ARG NODE_IMAGE=node:22-bookworm-slim

FROM ${NODE_IMAGE} AS build
# better-sqlite3 is compiled where it has no prebuilt binary.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates g++ make python3 \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/baton
COPY package.json package-lock.json .npmrc ./
# Without scripts, because Baton's own build needs the sources, and this slow layer should outlast changes to them.
RUN npm ci --include=dev --ignore-scripts && npm rebuild better-sqlite3
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM ${NODE_IMAGE}
# A repository mounted at /project belongs to a user of the host, and git reads it only when told that it is safe.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 700 /data /project \
  && git config --system --add safe.directory /project \
  && ln -s /opt/baton/dist/bin/baton.js /usr/local/bin/baton
# These stay root's, so that a skill cannot change the program that runs it.
COPY --from=build /opt/baton/node_modules /opt/baton/node_modules
COPY --from=build /opt/baton/package.json /opt/baton/package.json
COPY --from=build /opt/baton/bin /opt/baton/bin
COPY --from=build /opt/baton/dist /opt/baton/dist
COPY --from=build /opt/baton/skills /opt/baton/skills
COPY --from=build /opt/baton/examples /opt/baton/examples
COPY --from=build /opt/baton/config /opt/baton/config
COPY --from=build /opt/baton/router /opt/baton/router

ENV NODE_ENV=production BATON_HOME=/data BATON_SERVER_HOST=0.0.0.0 BATON_SERVER_PORT=18791
# The user "node", by number, which is how Kubernetes tells that it is not root.
USER 1000:1000
WORKDIR /project
VOLUME /data
EXPOSE 18791
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.BATON_SERVER_PORT + '/healthz').then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
# tini passes signals on, and reaps what skills leave behind.
ENTRYPOINT ["tini", "--", "baton"]
CMD ["gateway", "run"]
