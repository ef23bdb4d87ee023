require_relative "documents"

module SnapHost
  # The lines that tell the parent what the script did.
  module Journal
    class << self
      def file=(file)
        @file, @lock = file, Mutex.new
        # The parent may kill this process at any moment.
        file.sync = true
      end

      def write(kind, word = nil, value = nil)
        write_json(kind, word, Documents.json(value))
      end

      def write_json(kind, word, json)
        @lock.synchronize { @file.write("#{kind}\t#{word || '-'}\t#{json}\n") }
        nil
      end
    end
  end
end
