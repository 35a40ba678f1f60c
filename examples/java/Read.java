// The protocol with no host library: send images as framed payloads, and print their text.
// `pipeocr doctor` shows the two paths.
//
//   java examples/java/Read.java PYTHON OCR_WORKER_PY IMAGE...

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

public class Read {
    static final Pattern HEADER = Pattern.compile("OCR1 (\\d{9}) (\\d{9})\n");
    static final int MAX_REPLY_BYTES = 32 << 20;

    record Reply(String json, byte[] payload) {}

    public static void main(String[] args) throws Exception {
        var host = String.valueOf(ProcessHandle.current().pid());
        var worker = new ProcessBuilder(args[0], "-B", args[1], "--host-pid", host)
                .redirectError(ProcessBuilder.Redirect.INHERIT) // a pipe that nobody read would fill up
                .start();
        try {
            for (int i = 2; i < args.length; i++) {
                // With no path in the request, the payload is the image.
                var read = ask(worker, "{\"op\":\"read\"}", Files.readAllBytes(Path.of(args[i])));
                // Java has no JSON parser of its own, so have the worker turn the result into plain text.
                // A real program would parse read.json() and use the lines and their corners.
                var result = read.json().substring(read.json().indexOf("\"result\":") + 9, read.json().length() - 1);
                var export = "{\"op\":\"export\",\"format\":\"text\",\"results\":[" + result + "]}";
                System.out.write(ask(worker, export, new byte[0]).payload());
            }
            worker.getOutputStream().close(); // the end of its input tells the worker to exit
            worker.waitFor(1, TimeUnit.SECONDS);
        } finally {
            kill(worker);
        }
    }

    static Reply ask(Process worker, String request, byte[] payload) throws IOException {
        // Killing the worker closes its pipes, which ends a read or a write that would block for ever.
        var deadline = new CompletableFuture<Void>();
        deadline.completeOnTimeout(null, 2, TimeUnit.MINUTES).thenRun(() -> kill(worker));
        try {
            send(worker.getOutputStream(), request.getBytes(UTF_8), payload);
            var replies = worker.getInputStream();
            var header = HEADER.matcher(new String(replies.readNBytes(25), UTF_8));
            if (!header.matches()) throw new IOException("the worker died, or passed its deadline");
            int jsonBytes = Integer.parseInt(header.group(1)), payloadBytes = Integer.parseInt(header.group(2));
            if (jsonBytes + payloadBytes > MAX_REPLY_BYTES) throw new IOException("the reply is too large");
            byte[] json = replies.readNBytes(jsonBytes), file = replies.readNBytes(payloadBytes);
            if (json.length + file.length < jsonBytes + payloadBytes) throw new IOException("the worker died");
            var reply = new Reply(new String(json, UTF_8), file);
            if (!reply.json().startsWith("{\"ok\":true")) throw new IOException(reply.json());
            return reply;
        } finally {
            deadline.cancel(false);
        }
    }

    static void send(OutputStream requests, byte[] json, byte[] payload) {
        try {
            requests.write(String.format(Locale.ROOT, "OCR1 %09d %09d\n", json.length, payload.length).getBytes(UTF_8));
            requests.write(json);
            requests.write(payload);
            requests.flush();
        } catch (IOException stoppedReading) {
            // A worker that stops reading has usually said why in its reply.
        }
    }

    static void kill(Process worker) {
        worker.descendants().forEach(ProcessHandle::destroyForcibly);
        worker.destroyForcibly();
    }
}
