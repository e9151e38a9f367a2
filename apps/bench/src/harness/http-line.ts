import { connect } from 'node:net';

export interface Reply {
  status: number;
  /** The status line and headers, as sent. */
  head: string;
  body: Buffer;
}

export type Send = (request: string, headers: string, body?: string) => Promise<Reply>;

/**
 * One keep-alive connection to a loopback port, with one request in flight. It reads only replies
 * that state their length, and so leaves far more of the machine to the server than `node:http` would.
 */
export function httpLine(port: number): Send {
  const socket = connect({ host: '127.0.0.1', port, noDelay: true });
  let waiting: { resolve: (reply: Reply) => void; reject: (error: Error) => void } | undefined;
  let chunks: Buffer[] = [];
  let received = 0;
  let head: string | undefined;
  let length = 0;

  socket.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    received += chunk.length;
    if (head === undefined) {
      const start = chunks.length === 1 ? chunk : Buffer.concat(chunks);
      const end = start.indexOf('\r\n\r\n');
      if (end < 0) return;
      head = start.toString('latin1', 0, end + 4);
      const stated = /^content-length: (\d+)/im.exec(head);
      if (!stated) return waiting?.reject(new Error(`The reply states no length:\n${head}`));
      length = head.length + Number(stated[1]);
    }
    if (received < length) return;
    const whole = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    const reply = { status: Number(head.slice(9, 12)), head, body: whole.subarray(head.length) };
    [chunks, received, head] = [[], 0, undefined];
    waiting?.resolve(reply);
  });
  socket.on('error', (error) => waiting?.reject(error));
  socket.on('close', () => waiting?.reject(new Error('The server closed the connection.')));

  return (request, headers, body = '') =>
    new Promise((resolve, reject) => {
      waiting = { resolve, reject };
      const content = body && 'Content-Type: application/json\r\n';
      socket.write(
        `${request} HTTP/1.1\r\nHost: localhost\r\n${headers}${content}Content-Length: ${body.length}\r\n\r\n${body}`,
        'latin1',
      );
    });
}
