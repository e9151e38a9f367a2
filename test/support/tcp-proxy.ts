import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** A loopback proxy that breaks real sockets on demand. */
export async function startProxy(targetPort: number) {
  const sockets = new Set<Socket>();
  let silent = false;
  let doomed: { request: RegExp; done: () => void } | undefined;

  const server = createServer({ noDelay: true }, (client) => {
    const target = connect({ port: targetPort, host: '127.0.0.1', noDelay: true });
    let onReply: (() => void) | undefined;
    client.on('data', (data) => {
      if (target.destroyed) return;
      if (doomed?.request.test(data.toString('latin1'))) [onReply, doomed] = [doomed.done, undefined];
      target.write(data);
    });
    target.on('data', (data) => {
      if (onReply) target.destroy();
      else client.write(data);
    });
    target.on('close', () => onReply?.());
    for (const [socket, other] of [
      [client, target],
      [target, client],
    ] as const) {
      sockets.add(socket);
      if (silent) socket.pause();
      socket.on('error', () => {});
      socket.on('close', () => {
        sockets.delete(socket);
        other.destroySoon();
      });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => sockets.forEach((socket) => socket.destroy());

  return {
    port: (server.address() as AddressInfo).port,
    /** Delivers the next request that matches, then closes the connection in place of its reply. */
    loseReplyTo: (request = /./) => new Promise<void>((done) => (doomed = { request, done })),
    /** Sends new connections to another port. */
    retarget: (port: number) => void (targetPort = port),
    /** Closes every open connection. */
    cut,
    /** Holds all bytes, both ways, until `resume`. */
    silence() {
      silent = true;
      sockets.forEach((socket) => socket.pause());
    },
    resume() {
      silent = false;
      sockets.forEach((socket) => socket.resume());
    },
    async stop() {
      cut();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
