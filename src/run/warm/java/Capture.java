import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;

/** The other end of stdout, which is a pipe as in a cold run. */
final class Capture {
    private final FileInputStream pipe;
    private final long limit;
    private final byte[] chunk = new byte[1 << 16];
    private final ByteArrayOutputStream taken = new ByteArrayOutputStream();

    Capture(File stdout, long limit) throws IOException {
        this.pipe = new FileInputStream(stdout);
        this.limit = limit;
    }

    /** Makes room in the pipe, and returns how many bytes are held. Past the limit they are dropped. */
    synchronized int drain() throws IOException {
        for (int left = pipe.available(); left > 0; ) {
            int count = pipe.read(chunk, 0, Math.min(left, chunk.length));
            if (taken.size() < limit) {
                taken.write(chunk, 0, count);
            }
            left -= count;
        }
        return taken.size();
    }

    /** All that was written since the last time. */
    synchronized byte[] take() throws IOException {
        drain();
        byte[] bytes = taken.toByteArray();
        taken.reset();
        return bytes;
    }
}
