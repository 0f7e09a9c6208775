import java.io.File;

/** Runs one Java program many times in one JVM. See docs/internals/warm-hosts.md. */
public final class TribunalHost {
    private TribunalHost() {}

    /** Takes OUTPUT_LIMIT OUTPUT_FILE CLASSPATH MAIN_CLASS. */
    public static void main(String[] args) {
        try {
            Channel channel = new Channel();
            Workspace workspace = new Workspace(Long.parseLong(args[0]), args[1]);
            Program program = new Program(new File(args[2]), args[3]);
            new Runner(program, workspace, channel).serve();
        } catch (Throwable fault) {
            fault.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
        // The program's threads and hooks must not delay the end.
        Runtime.getRuntime().halt(0);
    }
}
