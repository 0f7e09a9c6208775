import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;

/** The pipes to the harness: batches of calls come in on fd 3, replies go out on fd 4. */
final class Channel {
    static final int EXITED = 0;
    static final int RERUN_COLD = 2;
    private static final int REFUSED = 1;

    /** What the launcher decodes arguments and file names with. */
    private static final Charset NAMES = Charset.forName(System.getProperty("sun.jnu.encoding"));

    private final DataInputStream requests = new DataInputStream(new FileInputStream("/dev/fd/3"));
    private final DataOutputStream replies =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream("/dev/fd/4"), 1 << 16));
    private ByteBuffer batch;
    private volatile int unanswered;

    /** What one run of the program is given. */
    static final class Call {
        String[] arguments;
        final Map<String, byte[]> files = new LinkedHashMap<>();
        byte[] input;
    }

    Channel() throws IOException {}

    /** Returns null once the harness has closed the pipe. */
    Call next() throws IOException {
        try {
            while (unanswered == 0) {
                flush();
                int count = Integer.reverseBytes(requests.readInt());
                byte[] body = new byte[Integer.reverseBytes(requests.readInt())];
                requests.readFully(body);
                batch = ByteBuffer.wrap(body).order(ByteOrder.LITTLE_ENDIAN);
                unanswered = count;
            }
        } catch (EOFException closed) {
            return null;
        }
        Call call = new Call();
        call.arguments = new String[batch.getInt()];
        for (int i = 0; i < call.arguments.length; i++) {
            call.arguments[i] = new String(nextBytes(), NAMES);
        }
        for (int files = batch.getInt(); files > 0; files--) {
            call.files.put(new String(nextBytes(), NAMES), nextBytes());
        }
        call.input = nextBytes();
        return call;
    }

    synchronized void reply(int kind, int status, long cpuMicros, long memoryKib, byte[] payload)
            throws IOException {
        replies.writeInt(Integer.reverseBytes(kind));
        replies.writeInt(Integer.reverseBytes(status));
        replies.writeInt(Integer.reverseBytes((int) Math.min(cpuMicros, Integer.MAX_VALUE)));
        // A call repeats all of the program's start-up.
        replies.writeInt(0);
        replies.writeLong(Long.reverseBytes(memoryKib));
        replies.writeInt(Integer.reverseBytes(payload.length));
        replies.write(payload);
        unanswered--;
    }

    synchronized void flush() throws IOException {
        replies.flush();
    }

    /** Answers the call in progress and ends the JVM, the only way to stop its threads. Never returns. */
    synchronized void refuse(String reason) {
        try {
            if (unanswered > 0) {
                reply(REFUSED, 0, 0, 0, reason.getBytes(StandardCharsets.UTF_8));
            }
            flush();
        } catch (IOException harnessGone) {
            harnessGone.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private byte[] nextBytes() {
        byte[] bytes = new byte[batch.getInt()];
        batch.get(bytes);
        return bytes;
    }
}
