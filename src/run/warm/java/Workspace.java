import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.Map;

/** The standard streams and the working folder, made new for each call. */
final class Workspace {
    private static final File STDIN = new File("/dev/fd/0");
    private static final File STDOUT = new File("/dev/fd/1");
    private static final File FOLDER = new File(".");

    final Capture capture;
    FileInputStream stdin;
    FileOutputStream stdout;
    private final long outputLimit;
    private final String outputFile;
    private final Charset encoding = stdoutEncoding();
    private final int bufferSize;
    private final RandomAccessFile inputFile = new RandomAccessFile(STDIN, "rw");
    private final OutputStream stderr = new FileOutputStream(FileDescriptor.err) {
        @Override
        public void close() {
            // Later calls need it.
        }
    };
    /** How much had been printed when the program closed its stdout. */
    private volatile int printedAtClose;
    private volatile boolean inCall;

    Workspace(long outputLimit, String outputFile) throws IOException {
        this.outputLimit = outputLimit;
        this.outputFile = outputFile;
        this.capture = new Capture(STDOUT, Math.max(outputLimit, 1 << 16));
        this.bufferSize = stdoutBufferSize();
    }

    void open(Channel.Call call) throws IOException {
        for (Map.Entry<String, byte[]> entry : call.files.entrySet()) {
            File file = new File(FOLDER, entry.getKey());
            if (entry.getKey().endsWith("/")) {
                file.mkdirs();
            } else {
                file.getParentFile().mkdirs();
                try (OutputStream content = new FileOutputStream(file)) {
                    content.write(entry.getValue());
                }
            }
        }
        inputFile.seek(0);
        inputFile.write(call.input);
        inputFile.setLength(call.input.length);
        // The program gets descriptors of its own, so it is free to close them.
        // A cold JVM then puts /dev/null in their place, which shows if it opens them by name.
        stdin = new FileInputStream(STDIN) {
            @Override
            public void close() throws IOException {
                super.close();
                if (inCall) {
                    inputFile.setLength(0);
                }
            }
        };
        stdout = new FileOutputStream(STDOUT) {
            @Override
            public void close() throws IOException {
                super.close();
                if (inCall) {
                    printedAtClose = Math.min(printedAtClose, capture.drain());
                }
            }
        };
        printedAtClose = Integer.MAX_VALUE;
        inCall = true;
        System.setIn(new BufferedInputStream(stdin));
        System.setOut(printStream(stdout));
        System.setErr(printStream(stderr));
    }

    /** What has been written so far, or null if only a cold run can tell. */
    byte[] output() throws IOException {
        byte[] printed = capture.take();
        if (printed.length >= outputLimit || printed.length > printedAtClose) {
            return null;
        }
        if (outputFile.isEmpty()) {
            return printed;
        }
        File answer = new File(outputFile);
        if (answer.length() >= outputLimit) {
            return null;
        }
        if (!answer.isFile()) {
            return new byte[0];
        }
        try (RandomAccessFile file = new RandomAccessFile(answer, "r")) {
            byte[] output = new byte[Math.toIntExact(file.length())];
            file.readFully(output);
            return output;
        }
    }

    void close() throws IOException {
        inCall = false;
        stdin.close();
        stdout.close();
        capture.take();
        empty(FOLDER);
    }

    private static void empty(File folder) throws IOException {
        for (File entry : folder.listFiles()) {
            // Deleting first removes a link to a folder without following it.
            if (!entry.delete()) {
                empty(entry);
                Files.delete(entry.toPath());
            }
        }
    }

    private PrintStream printStream(OutputStream target) {
        return new PrintStream(new BufferedOutputStream(target, bufferSize), true, encoding);
    }

    private static Charset stdoutEncoding() {
        String name = System.getProperty("stdout.encoding", System.getProperty("sun.stdout.encoding"));
        return name == null ? Charset.defaultCharset() : Charset.forName(name);
    }

    /** The size varies by JDK, and decides how much unflushed output is lost. */
    private int stdoutBufferSize() throws IOException {
        capture.take();
        for (int round = 0; round < 1024 && capture.drain() == 0; round++) {
            for (int i = 0; i < 129; i++) {
                System.out.write(' ');
            }
        }
        return capture.take().length;
    }
}
